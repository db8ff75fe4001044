"""The words of everyday questions that the date library has no entry for, by language.

Each line gives a meaning, and after it the words that have it, with commas between them. periods.py and
understanding.py read only meanings. Case and accents are ignored, and the longest match wins.

    (nothing)   vanishes, as "the" does in "the 16th of March"
    .           names no subject, as "what" and "happened"
    ?           the same, and opens a question
    day-1       yesterday; likewise week+0 is this week, and month+1 next month
    compare     the dates that follow are no range, though "to" or "between" joins them
    did, will   the question looks back, or ahead
"""

ENGLISH = """
    : the, s
    th: st, nd, rd, th
    1: a, an, one
    2: two, couple of, a couple of, couple, a couple
    3: three, few, a few, several
    4: four
    5: five
    6: six
    7: seven
    8: eight
    9: nine
    10: ten
    11: eleven
    12: twelve
    14: fourteen
    30: thirty
    2 week: fortnight
    quarter: quarter
    weekend: weekend
    day+0: this morning, this afternoon, this evening, tonight
    day-1: last night, yday
    week-2: week before last
    past week: the last week
    past month: the last month
    past year: the last year
    past: past
    last: last, previous
    this: this, current
    next: next, coming, following
    every: every, each
    in: in, during, over, within, throughout, on, for, around
    early: early, start of, beginning of
    mid: mid, middle of
    late: late, end of
    first-half: first half, 1st half, first six months, first 6 months, h1
    second-half: second half, 2nd half, latter half, h2
    second-half of: last half of
    week of: week containing, week including, week that includes, week that contains, same week as, wk of
    week-from: week commencing, week beginning, week starting, week that began, week that started, w c, wc
    week-to: week ending, week ended, week that ended, w e
    hour: hour, hours
    numbered-week: w, cw, calendar week
    numbered-quarter: q
    spring: spring
    summer: summer
    autumn: autumn, fall
    winter: winter
    24 december: christmas eve
    25 december: christmas day
    31 december: new year s eve
    1 january: new year s day
    1 year ago day+0: this day last year
    of: of
    between: between
    from: from
    and: and, or, vs, versus, compared to, compared with
    compare: compare, comparing, difference between, differences between, comparison between
    to: to, through, thru
    until: until, till, by
    since: since
    before: before
    after: after
    later: from now, later
    latest: latest, most recent, most recently, newest, last time, long since, long has it been since
    earliest: first, earliest, oldest, first time, did i start, did we start, did i begin
    recently: recently, lately, recent
    edited: edit, edits, edited, editing, modify, modified
    changed: change, changes, changed, update, updated, touch, touched
    tasks: task, tasks, todo, todos, to dos, to do list, to do lists, todo list, action items, checklist
    open tasks: need to do, have to do, left to do, still to do, should i do, on my plate, loose ends
    open: open, pending, outstanding, unfinished, remaining, left, unchecked, incomplete, undone, not done, still
    finished: completed, complete, finished, finish, ticked off, tick off, checked off, check off, get done, got done
    due: due, due to be, deadline, deadlines
    overdue: overdue, past due
    talked: we talk, we talked, we discuss, we discussed, we chat, we chatted, i ask you, i asked you, our conversations
    myself: know about me, remember about me, learned about me, learnt about me, your memories, you remember
    did: did, was, were, happened, wrote, had, been, went, got
    will: will, upcoming, coming up, planned, plans, scheduled, going to, what s on, agenda
    ?: what, who, when, where, which, why, how, can, could, is, are, do, does, tell, give, show, list, summarise,
       summarize, recap, explain, write, find, remind
    .: done, doing, happen, happening, go, going, get, up, summary, review, overview, rundown, note, notes, file,
       files, journal, diary, daily, entry, entries, log, written, anything, everything, something, things, stuff,
       please, time, times, ever, far, like, look, catch, highlights, whats, morning, afternoon, evening, night,
       documents, many, items, say, says, said, date, logged, weekly, monthly, events, pls, due to
"""

GERMAN = """
    : der, die, das, den, dem, des
    1: ein, eine, einer, einem, einen
    3: paar, ein paar, einigen
    14: vierzehn
    week: wochen
    month: monats
    year: jahres
    quarter: quartal
    weekend: wochenende
    day+0: heute morgen, heute fruh, heutigen, heutige
    day-1: gestern morgen, letzte nacht, gestrigen, gestrige
    week-2: vorletzte woche, vorletzten woche
    last: letzte, letzten, letzter, letztes, letztem, vorige, vorigen, voriger, voriges, vergangene, vergangenen,
          vergangenes, vergangener
    this: diese, diesen, dieser, dieses, diesem
    next: nachste, nachsten, nachster, nachstes, kommende, kommenden
    every: jeden, jede, jedes
    in: in, im, am, fur, wahrend
    early: anfang
    mid: mitte
    late: ende
    first-half: erste halfte, ersten halfte, 1 halfte, h1
    second-half: zweite halfte, zweiten halfte, 2 halfte, h2
    first-half of year: erstes halbjahr, erste halbjahr, ersten halbjahr, 1 halbjahr, erste jahreshalfte,
                        ersten jahreshalfte
    second-half of year: zweites halbjahr, zweite halbjahr, zweiten halbjahr, 2 halbjahr, zweite jahreshalfte,
                         zweiten jahreshalfte
    week-from: woche ab
    hour: stunden
    numbered-week: kw, kalenderwoche
    numbered-quarter: q
    spring: fruhling, fruhjahr
    summer: sommer
    autumn: herbst
    winter: winter
    between: zwischen
    from: von, vom
    and: und, oder
    compare: vergleiche, vergleich, unterschied zwischen, unterschiede zwischen
    until: bis, bis zum
    since: seit, ab
    before: davor, vorher, zuvor
    after: nach, danach, darauf
    24 december: heiligabend
    31 december: silvester
    latest: zuletzt, letzte mal, letztes mal, letzten mal, neueste, neuesten, neuestes, jungste
    earliest: zuerst, erstmals, erste mal, ersten mal, erste, ersten, erster, erstes, alteste
    recently: kurzlich, neulich, in letzter zeit
    edited: bearbeitet, editiert
    changed: geandert, aktualisiert
    tasks: aufgabe, aufgaben, todos, to dos
    open tasks: zu tun, erledigen, noch tun
    open: offen, offene, offenen, unerledigt, unerledigte, ausstehende, noch
    finished: erledigt, erledigte, erledigten, abgehakt
    due: fallig, fallige, falligen
    overdue: uberfallig, uberfallige
    talked: wir besprochen, wir gesprochen, dich gefragt
    myself: weisst du uber mich
    did: war, waren, gemacht, getan, passiert, geschah, hatte, geschrieben, notiert, unternommen, erlebt
    will: werde, wird, geplant, steht an, ansteht
    ?: was, wer, wen, wem, wann, wo, wie, warum, welche, welcher, welches, woran, woruber, gib, zeig, zeige, fasse
    .: ich, wir, du, mir, mich, mein, meine, meinen, meiner, meinem, habe, hab, haben, hat, ist, sind, bin, muss, es,
       mit, zu, zum, zur, an, auf, uber, bei, so, alles, los, bitte, zusammen, zusammenfassung, ruckblick, uberblick,
       notiz, notizen, s, dateien, tagebuch, steht, gibt, nicht, auch, hier, guten morgen, am morgen, abend
"""

FRENCH = """
    : le, la, les, l, ci
    th: er
    1: un, une
    3: quelques
    7: sept
    15: quinze
    quarter: trimestre
    weekend: week end, weekend
    day+0: ce matin, ce soir, cet apres midi
    last: dernier, derniere, derniers, dernieres, passee, passe, precedente, precedent
    this: ce, cet, cette, ces
    next: suivant, suivante, prochain, prochaine, prochains, prochaines
    every: chaque, tous les
    in: en, dans, pendant, durant, pour, au mois de, au mois d, au cours des, au cours de
    early: debut
    mid: mi
    late: fin
    first-half: premiere moitie, premier semestre, 1er semestre
    second-half: seconde moitie, deuxieme moitie, second semestre, deuxieme semestre, 2e semestre
    hour: heures
    spring: printemps
    in summer: en ete, l ete
    last summer: l ete dernier
    autumn: automne
    winter: hiver
    of: de, d, des
    between: entre
    from: du
    and: et, ou
    compare: compare, comparer, difference entre
    to: au, a
    until: jusqu a, jusqu au, jusqu en, d ici
    since: depuis
    before: avant
    after: apres
    latest: derniere fois, plus recent, plus recente
    earliest: premiere fois, premier, premiere
    recently: recemment, dernierement, ces derniers temps
    edited: modifie, modifies, modifiees, edite
    tasks: tache, taches
    open tasks: a faire, dois je faire, dois faire
    open: ouvertes, en cours, en attente, restantes, reste
    finished: terminees, termine, finies, accomplies
    due: echeance
    overdue: en retard
    talked: nous parle, nous discute, t ai demande
    myself: sais tu de moi, sais tu sur moi, tu sais de moi, tu sais sur moi
    did: fait, etait, faisais, s est passe, s est il passe, ecrit, note
    will: vais, prevu, prevues
    ?: que, qu, quoi, qui, quand, comment, pourquoi, quel, quelle, quels, quelles, resume, donne, montre, est ce
    .: je, j, ai, me, m, moi, mon, ma, mes, nous, on, tu, il, est, sont, suis, avons, avec, sur, tout, notes, fichiers,
       journal, recapitulatif, fais, pas, ne, soir, matin, se, y, t
"""

SPANISH = """
    : el, la, los, las, lo
    1: un, una
    2: dos, un par de
    3: tres, unos, unas
    4: cuatro
    5: cinco
    6: seis
    7: siete
    8: ocho
    9: nueve
    10: diez
    15: quince
    quarter: trimestre
    weekend: fin de semana
    day+0: esta manana, esta tarde, esta noche
    day-1: anoche
    day-2: antier, antes de ayer
    day+2: pasado manana
    last: ultimo, ultima, ultimos, ultimas, pasado, pasada, pasados, anterior
    this: este, esta, estos, estas
    next: proximo, proxima, proximos, proximas, que viene, siguiente
    every: cada, todos los
    in: en, durante, para, el mes de
    early: principios de
    mid: mediados de
    late: finales de
    first-half: primera mitad, primer semestre
    second-half: segunda mitad, segundo semestre
    hour: horas
    spring: primavera
    summer: verano
    autumn: otono
    winter: invierno
    of: de, del
    between: entre
    and: y, o
    compare: compara, comparar, diferencia entre
    to: a, al
    until: hasta
    since: desde
    before: antes de, antes del
    after: despues de, despues del
    latest: ultima vez, mas reciente
    earliest: primera vez, primer, primero, primera
    recently: recientemente, ultimamente
    edited: edite, editado, modifique, modificado, modificadas
    changed: cambie, cambiado, actualice
    tasks: tarea, tareas
    open tasks: pendientes, por hacer, tengo que hacer
    open: abiertas, pendiente, quedan, queda
    finished: termine, terminadas, completadas
    due: vence, vencen
    overdue: vencidas, atrasadas
    talked: hablamos, te pregunte
    myself: sabes de mi, sabes sobre mi
    did: hice, hecho, paso, fue, estaba, estuve, hicimos, escribi, anote, ocurrio, sucedio
    will: voy a, planeado, previsto
    ?: que, quien, quienes, cuando, donde, como, cual, cuales, cuanto, resume, resumeme, dame, dime, muestra, muestrame
    .: yo, me, mi, mis, he, ha, es, son, hay, tengo, con, por, sobre, todo, haciendo, resumen, nota, notas, archivos,
       diario, no, se, por la manana
"""

RUSSIAN = """
    : ю
    th: го, е, ое
    january: январе
    february: феврале
    march: марте, мартом
    april: апреле
    may: мае, маем
    june: июне
    july: июле
    august: августе
    september: сентябре
    october: октябре
    november: ноябре
    december: декабре
    monday: понедельника
    tuesday: вторника
    wednesday: среды
    thursday: четверга
    friday: пятницы
    saturday: субботы
    sunday: воскресенья
    1: один, одну
    2: два, две, пару
    3: три, несколько
    4: четыре
    5: пять
    6: шесть
    7: семь
    10: десять
    week: неделе
    month: месяце
    quarter: квартал, квартале
    weekend: выходные, выходных
    day+0: сегодняшней, сегодняшняя, сегодняшние
    day-1: вчерашней, вчерашняя, вчерашние
    week-2: позапрошлой неделе
    past: последние, последних, последнюю, прошедшие, прошедшую
    past month: последний месяц
    past year: последний год
    last: прошлый, прошлая, прошлую, прошлой, прошлом, прошлого, прошлые, прошлых, прошлое
    this: этот, эта, эту, этой, этом, этого, эти, этих
    next: следующий, следующую, следующей, следующем, следующие, ближайшие
    every: каждый, каждую
    in: в, во, на, за
    early: начале, начала
    mid: середине, середины
    late: конце, конца
    first-half: первая половина, первой половине, первую половину
    second-half: вторая половина, второй половине, вторую половину
    first-half of year: первое полугодие, первом полугодии
    second-half of year: второе полугодие, втором полугодии
    week-from: неделя с, неделе с
    hour: часа, часов
    in spring: весной
    in summer: летом
    in autumn: осенью
    in winter: зимой
    last summer: прошлым летом
    between: между
    since: с, со
    and: и, или
    compare: сравни, разница между
    until: по, до, к
    after: после
    latest: последний раз, последний, последняя, последнее, последней
    earliest: впервые, первый раз, первый, первая, первое
    recently: недавно, в последнее время
    edited: редактировал, редактировала, изменял, изменяла
    changed: изменил, изменила, менял, меняла, изменилось
    tasks: задача, задачи, задач, дела, дел
    open tasks: нужно сделать, надо сделать, осталось сделать
    open: открытые, открытых, незавершенные, невыполненные, остались
    finished: выполненные, выполнил, выполнила, завершил, завершила
    due: срок, сроки
    overdue: просроченные, просрочено
    talked: мы говорили, мы обсуждали
    myself: знаешь обо мне, обо мне знаешь
    did: делал, делала, делали, сделал, сделала, было, был, была, произошло, случилось, происходило, занимался,
         занималась, писал, писала, записал, записала
    will: буду, будет, запланировано, планы
    ?: что, чем, кто, кем, когда, где, как, какие, какой, почему, сколько, расскажи, покажи, подведи
    .: я, мы, ты, мне, меня, мой, моя, мои, моих, у, о, об, про, есть, все, итоги, обзор, заметки, заметке, заметках,
       файлы, дневник, утром, вечером, не
"""

JAPANESE = """
    : の
    quarter: 四半期
    weekend: 週末
    hour: 時間
    early: 上旬
    mid: 中旬
    late: 下旬
    first-half: 前半, 上半期
    second-half: 後半, 下半期
    month: ケ月, ヵ月, ヶ月間, か月間, カ月間
    year: 年間
    day+0: 今朝, 今夜, 今晩, 本日, きょう
    day-1: 昨夜, 昨晩, きのう
    day-2: おととい
    month-2: 先々月
    year-2: 一昨年
    last weekend: 先週末
    this weekend: 今週末
    past: 過去, ここ, この, 直近
    recently: 最近
    every: 毎週, 毎年, 毎月
    and: と
    between: の間
    onward: から, 以降, 以来
    up-to-then: まで, までに, までの, 以前
    later: 後
    latest: 最後, 最新, 前回, 一番最近
    earliest: 最初, 初めて
    edited: 編集
    changed: 変更, 更新
    tasks: タスク, todo
    open tasks: やること, やるべきこと
    open: 未完了, 残って, 残り
    finished: 完了
    due: 期限, 締め切り, 締切
    overdue: 期限切れ
    talked: 話しましたか
    myself: 知っています, 知っている, 知ってる
    did: した, しました, していた, していました, してた, やった, あった, ありました, 書いた, 書きました, でした, だった
    will: 予定
    ?: 何, なに, 誰, いつ, どこ, どう, どんな, 教えて, まとめて, 見せて, 要約して
    .: は, を, が, に, で, も, へ, か, ね, っけ, 私, 僕, です, ます, ある, あります, いる, こと, 出来事,
       について, ください, メモ, ノート, 日記, ファイル, 振り返り, まとめ, 間
"""

CHINESE = """
    : 的, 个, 個, 份
    day: 号, 號
    3: 几, 幾
    week: 週, 礼拜, 禮拜, 那周, 那一周, 那週, 当周, 所在的周
    quarter: 季度
    weekend: 周末, 週末
    hour: 小时
    early: 上旬
    mid: 中旬
    late: 下旬
    first-half of year: 上半年
    second-half of year: 下半年
    day+0: 今早, 今晚, 今日
    day-1: 昨晚, 昨日
    week+0: 这周, 這週, 本週
    week-1: 上週, 上星期, 上个星期, 上礼拜, 上个礼拜
    week-2: 上上周
    month+0: 这个月, 這個月
    month-1: 上月, 上個月
    year-2: 前年
    last weekend: 上周末, 上个周末
    this weekend: 这周末, 本周末
    last quarter: 上季度, 上个季度
    this: 这, 這, 本
    past: 过去, 過去, 近
    recently: 最近
    next: 未来, 接下来
    every: 每
    from: 从, 從, 自
    and: 和, 与
    between: 之间, 之間
    to: 到, 至
    ago: 以前, 之前
    onward: 以来, 以來, 以后, 之后
    later: 后
    latest: 上次, 上一次, 最后一次, 最後一次, 最近一次, 最新
    earliest: 第一次, 最早, 首次
    edited: 编辑, 編輯
    changed: 修改, 更新
    tasks: 任务, 任務
    open tasks: 待办, 待办事项, 待辦, 要做
    open: 未完成, 没完成, 没做完, 还有
    finished: 完成
    due: 到期, 截止
    overdue: 逾期, 过期
    talked: 我们聊, 我们讨论
    myself: 了解我, 知道我, 记得我
    did: 了, 过, 发生, 發生
    will: 计划, 安排
    ?: 什么, 什麼, 啥, 谁, 誰, 哪些, 哪里, 怎么, 什么时候, 总结, 總結, 回顾, 告诉, 列出, 吗, 嗎
    .: 我, 我们, 你, 做, 干, 写, 都, 在, 有, 是, 些, 事, 事情, 呢, 请, 帮, 给, 一下, 里, 内,
       期间, 笔记, 筆記, 日记, 文件
"""

# The keys are LANGUAGE_CODES of formats/dates.py.
VOCABULARIES = {"en": ENGLISH, "de": GERMAN, "fr": FRENCH, "es": SPANISH, "ru": RUSSIAN, "ja": JAPANESE, "zh": CHINESE}
