"""Function words, which are never triggers alone."""

_WORDS = """a about above across after again against all almost along already also although always am among an
    and another any are around as at be because been before being below between both but by can cannot could
    did do does doing done down during each either else even ever every few for from had has have having he her
    here hers herself him himself his how however i if in into is it its itself just least less like many may me
    might more most much must my myself neither no nor not now of off often on once one only onto or other
    others our ours out over own per rather same several shall she should since so some still such than that
    the their theirs them themselves then there these they this those though through throughout thus to too
    toward towards two under until up upon us very via was we well were what whatever when where whether which
    while who whom whose why will with within without would yet you your yours"""
STOPWORDS = frozenset(_WORDS.split())


def is_content(word: str) -> bool:
    return word[:1].isalpha() and len(word) > 1 and word.lower() not in STOPWORDS and word[1] not in "'’"
