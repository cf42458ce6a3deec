"""Noticing that the person asks whether they are talking to a machine."""

import re

from zadan.decisions.languages import script_language

_SUBJECT = r"are(?:n't)? (?:you|u)|you(?:'re| are)|is this|am i (?:talk|speak|chatt)ing (?:to|with)"
_FILLER = r"all|both|two|guys|really|actually|just|even|not|an?|actual|real|some|kind|sort|of"
_KIND = r"a\.?i|(?:chat ?|ro)?bot|machine|computer|program|llm|language model|human|person|people|real"
_ASKS = {
    None: rf"\b(?:{_SUBJECT}) (?:(?:{_FILLER}),? ){{0,5}}(?:{_KIND})s?\b(?! [a-z]+er\b)",
    "ja": "(?:ai|ａｉ|人工知能|ボット|機械|人間|本物の人)"
    "(?:なの|なん|です|でしょ|だよね|だろ|じゃ|かな|それとも|[?？])",
    "ko": "(?:ai|인공 ?지능|봇|기계|사람|인간) ?"
    "(?:이야|야|이에요|예요|인가|이니|이냐|이지|이죠|입니까|이세요|맞|아니|[?])",
}
_QUESTION = r"[?？]|か[。\s]*$|\b(?:are|is|am) (?:you|u|this|i)\b|\b(?:if|whether) you"
_LONGEST = 400


def may_ask_if_ai(text: str) -> bool:
    """Err towards yes: all that follows is a reminder, and the model judges what was meant."""
    ending = text[-_LONGEST:].lower().replace("’", "'")
    return bool(re.search(_QUESTION, ending) and re.search(_ASKS[script_language(ending)], ending))
