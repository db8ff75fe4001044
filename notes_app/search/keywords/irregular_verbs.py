"""English verbs whose past no stemmer finds. A question asks "when did I swim", and the diary says "swam"."""

# Left out are those too common to tell anything, and those whose past is mostly another word: bit, ground, left, rose.
_VERBS = """
    begin began begun, bleed bled, blow blew blown, break broke broken, bring brought, build built, burn burnt,
    buy bought, catch caught, choose chose chosen, dig dug, draw drew drawn, dream dreamt, drink drank drunk,
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, fly flew flown,
    forget forgot forgotten, freeze froze frozen, give gave given, grow grew grown, hang hung, hear heard,
    hide hid hidden, learn learnt, lend lent, lose lost, meet met, pay paid, ride rode ridden, ring rang rung, run ran,
    see saw seen, sell sold, send sent, shoot shot, sing sang sung, sleep slept, speak spoke spoken, spend spent,
    steal stole stolen, sweep swept, swim swam swum, teach taught, tell told, throw threw thrown, wake woke woken,
    wear wore worn, win won, write wrote written"""


def _forms_by_word() -> dict[str, tuple[str, ...]]:
    table = {}
    for verb in _VERBS.split(","):
        base, *past = verb.split()
        # The stemmer makes the base of all the regular forms.
        regular = (f"{base}s", f"{base}ing", f"{base}{base[-1]}ing", f"{base.removesuffix('e')}ing")
        table.update(dict.fromkeys((base, *past, *regular), (base, *past)))
    return table


FORMS = _forms_by_word()
