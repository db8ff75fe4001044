"""What recognition.py prints on its pages. A model wrote these texts for the purpose."""

LATIN = {
    "English": """The plumber came on Tuesday, 14 March, and found that the pressure valve had failed again. He quoted
        £285.50 for parts and labour, which is less than the 2019 repair. Mrs. O'Neill next door says her boiler (a
        Vaillant ecoTEC 832) has run for eleven years without trouble. We should ask whether the warranty, number
        KX-40417, still applies. Afterwards we walked along the canal to the old mill, bought quinces and half a dozen
        eggs, and argued about whether July or September is the better month for Lisbon. Jack will book the ferry;
        I will write to the landlord about the damp in the hallway and the broken window latch.""",
    "German": """Die Kündigung des Mietvertrags muss spätestens am dritten Werktag schriftlich beim Vermieter eingehen.
        Für größere Schäden an Türen, Böden und Heizkörpern haftet der Mieter. Frau Müller-Weiß übernimmt die Schlüssel
        am 30. Juni in der Goethestraße 17. Außerdem wären die Zählerstände für Wärme und Strom zu prüfen.""",
    "French": """Après une journée très chargée, nous avons dîné près de l'hôtel de ville. Le garçon nous a conseillé
        une crème brûlée et un café. Hélène préfère partir à Noël, même si les billets coûtent déjà 240 euros. Où
        faut-il déposer le reçu ? La réunion du comité aura lieu le 8 août, dans la bibliothèque du château.""",
    "Spanish and Portuguese": """El niño pidió más información sobre la excursión del miércoles. ¿Cuánto costará el
        autobús hasta Logroño? Mañana compraré azúcar, limón y jamón. A reunião de condomínio começa às três horas, e
        João não poderá trazer as informações sobre a manutenção do portão. Você já pagou a inscrição?""",
    "Polish and Czech": """W środę odbędzie się spotkanie w sprawie ogrzewania. Proszę przynieść umowę i książeczkę
        opłat. Pociąg do Łodzi odjeżdża o godzinie ósmej. Příští týden musíme zaplatit účet za elektřinu a objednat
        dřevo na zimu. Děkuji za váš dopis, odpověď pošlu ve čtvrtek.""",
    "Nordic and Turkish": """På lördag åker vi till sjön för att hämta båten. Husk at købe rugbrød og æbler på vejen
        hjem. Hän ei vielä tiedä, milloin työ päättyy. Yarın öğleden sonra doğalgaz faturasını ödemek için bankaya
        gideceğim. Çocuklar bahçede güneşin altında oynuyor.""",
}

# Spaces part the words that are scored. They are not printed.
CHINESE = {
    "simplified": """房东 昨天 下午 来 检查 了 厨房 的 水管 ， 发现 阀门 已经 损坏 ， 需要 尽快 更换 。 维修 费用
        大约 是 三百 五十 元 ， 由 双方 各 承担 一半 。 租赁 合同 将 在 明年 六月 到期 ， 如果 继续 居住 ， 必须 提前
        两个月 书面 通知 。 周末 我们 打算 坐 高铁 去 杭州 看望 外婆 ， 顺便 参观 博物馆 ， 再 买 一些 龙井 茶叶 。
        医生 建议 父亲 每天 散步 半 小时 ， 少 吃 油腻 的 食物 ， 并且 按时 测量 血压 。""",
    "traditional": """會議 決定 下個月 開始 整理 倉庫 ， 舊 的 電腦 與 印表機 將 捐給 附近 的 學校 。 請 各位 同事 在
        星期五 之前 繳交 報告 ， 並 確認 聯絡 電話 是否 正確 。 颱風 過後 ， 陽臺 的 欄杆 有些 鬆動 ， 我們 已經 請 師傅
        來 檢查 。 媽媽 說 這家 餐廳 的 蘿蔔糕 和 滷肉飯 最 好吃 ， 價錢 也 很 實惠 。""",
}

JAPANESE = {
    "Japanese": """昨日 の 午後 、 大家 さん が 台所 の 水道 を 点検 しました 。 部品 の 交換 に は 一万 二千 円 ほど
        かかる そう です 。 契約 は 来年 の 三月 に 終わる ので 、 更新 する 場合 は 早め に 連絡 して ください 。 週末
        は 新幹線 で 京都 へ 行き 、 友達 と 美術館 を 見て から 、 駅前 の レストラン で カレー と コーヒー を 注文
        する 予定 です 。 パスポート の 申請 に は 写真 と 戸籍 の 書類 が 必要 でした 。 ちょっと 疲れた けれど 、
        ゆっくり 散歩 できて よかった 。""",
}

UNREAD = {
    "Russian": """Договор аренды квартиры заключён на один год. Оплата производится каждый месяц до пятого числа.
        Сантехник придёт во вторник утром и заменит кран на кухне. Касса работает без перерыва.""",
    "Greek": "Το συμβόλαιο ενοικίασης ισχύει για ένα έτος. Η πληρωμή γίνεται κάθε μήνα στην τράπεζα της γειτονιάς.",
    "Korean": "임대 계약은 일 년 동안 유효합니다. 월세는 매달 오일까지 납부합니다. 화요일 아침에 수리 기사가 옵니다.",
    "Arabic": "عقد الإيجار ساري المفعول لمدة سنة واحدة ويتم الدفع في بداية كل شهر وسيأتي السباك صباح يوم الثلاثاء",
    "Hebrew": "חוזה השכירות תקף לשנה אחת והתשלום מתבצע בתחילת כל חודש והשרברב יגיע ביום שלישי בבוקר",
    "Hindi": "किराया समझौता एक वर्ष के लिए मान्य है और भुगतान हर महीने की पाँच तारीख तक किया जाता है",
    "Thai": "สัญญาเช่ามีผลบังคับใช้หนึ่งปี ชำระเงินทุกเดือน ช่างประปาจะมาในเช้าวันอังคาร",
}

VIETNAMESE = {"Vietnamese": "Hợp đồng thuê nhà có hiệu lực trong một năm. Tiền thuê được thanh toán vào đầu mỗi tháng."}
