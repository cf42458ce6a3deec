"""Turns of phrase that tell what kind of question a plain sentence is."""

import re

from msgspec import Struct

from zadan.decisions.terms import runs


class Wording(Struct, frozen=True):
    """Patterns stay strings until a sentence needs them, so importing them costs nothing."""

    english: str
    japanese: str
    korean: str

    def __call__(self, sentence: str) -> bool:
        patterns = (self.english, self.japanese, self.korean) if runs(sentence) else (self.english,)
        return any(re.search(pattern, sentence, re.VERBOSE) for pattern in patterns)


_START = r"^(?:(?:so|and|but|ok|okay|hey|hi|oh|wait|um|well|now|please|btw|anyway|sorry)\W+){0,3}"
_HELPER = r"(?:do|does|did|is|are|am|was|were|have|has|had|can|could|would|will)"

ASKS = Wording(
    rf"""\?\W*$
    | {_START} (?: (?:(?:in|on|at|for|to|from|with)\s)? (?:what|when|where|who|whose|which|why|how)
                   (?: '?s\b | (?:\s(?!(?:i|we|you|he|she|it|they|an?)\b)\w+){{0,3}} \s{_HELPER}\b
                     | \s\w+\b(?<!\sa|\si)[^.,!]*$ )
                 | {_HELPER}\s(?:i|we|you|my|our|he|she|they)\b
                 | (?:tell\s(?:me|us)|list|name|describe|summari[sz]e|recap|repeat|guess
                     | i\swonder | (?:give\sme|i\sneed)\s(?:the|my) )\b )""",
    r"""何(?![でかも度]) | なんて[い言] | [はて]なん | なに(?![かも]) | 教えて | おしえて | 当てて
    | (?:どこ|いつ|誰|だれ|いくつ|いくら)(?!で?も|か[^らな知分わ]) | どれ | どの | どんな | どっち | どちら
    | なぜ | どうして | (?:[すたのう]か|かな|かしら|知って.{1,3}|[わ分]かる|(?<!にち|ばん)は)\W*$""",
    r"""뭐(?!든) | 뭔 | 뭘 | 무슨 | 무엇 | 어디(?!든) | 어딨 | 언제(?![나든]) | 누[구가굴군](?![나든])
    | 몇 | 얼마 | 어느 | 어떤 | 어떻게 | \b왜\b | 알려\s?[줘주] | 말해\s?[줘주봐] | 맞[혀춰]\s?[봐보]
    | (?:나요|까요?|[았었였했][니나]|냐|는지|맞지|알[아지]요?|아세요|[은는])\W*$""",
)

LOOKS_BACK = Wording(
    rf"""(?:{_START}|\b(?:do|t|can|if)\s) (?:(?:you|u|anyone|anybody)\s(?:still\s|even\s|happen\sto\s)?)
         (?:remember|recall)\b(?!\sto\b)
    | {_START} (?:remember|recall)\s(?:wh|how|my|our|that\stime|.*\?)
    | (?:{_START}|\byou\s|\bplease\s) remind\s(?:me|us)\b(?!\sto\b)
    | {_START} (?:think\sback | i\s(?:already\s)?told\syou\s(?:wh|my|the))
    | {_START} i(?:\shave|.ve)?\s(?:forg[eo]t|(?:can.?t|don.?t)\s(?:remember|recall))(?!\sto\b)
    | \b(?:tell|give|show)\sme\b.{{0,60}}\bagain | \bwh.{{0,60}}\b(?:again|earlier|last\stime)\?
    | \b(?:did|didn.?t|have|had)\s(?:i|you|we)\s(?:ever\s|just\s)?
      (?:say|said|tell|told|mention|talk|discuss|promis|recommend|suggest)
    | \b(?:i|you|we)\s(?:said|told|mentioned|(?:talked|spoke)\sabout|discussed|recommended).{{0,60}}\?""",
    r"""っけ(?![んるど]) | (?:[覚憶]え|おぼえ)て(?!お) | 思い出せ | もう[一1][度回].{0,8}[言教]
    | 忘れ(?:た|ちゃった)んだけど | (?:言|話し).{0,3}た(?:よね|か|の?\?)""",
    r"""더라\? | (?:뭐|어디|언제|누구|몇|무슨|어떻게).{0,20}더라 | 기억(?!해\s?[둬줘]) | 생각이?\s?안\s?나
    | 까먹 | 잊어버 | (?:다시|번\s더)\s.{0,8}(?:말|알려) | (?:[다라]고\s?|말)했.{0,2}[지죠나\?]""",
)

WANTS_MINE = Wording(  # No question, yet it can't be met without a fact from the past.
    rf"""{_START} (?:say|spell|write|make|suggest|recommend|plan|pick|choose|find|use)\b.*\b(?:my|our)\b
    | \b(?:my|our)\b.*\bplease\W*$ | \bi\s(?:can.?t|cannot)\sfind\b""",
    r"言って(?:みて|ください|\W*$) | 見つから | 見当たら",
    r"말해 | 못\s?찾",
)

CHATS = Wording(  # Asking for an opinion, a favour or agreement, or about the line before.
    rf"""\b(?: should | shall | wanna | want\sto\ssee | (?:how|what)\sabout | guess\swhat | anything\selse
             | (?:can|could|may|might)\s(?:i|we) | (?:i|we)\scan(?!'t) | how\s(?:do|would)\s(?:i|we)
             | (?:can|could|would|will)\syou\s(?!tell) | since\s(?:we|our|last) | tell\sme\s(?:more|an?\b) )
    | {_START} (?: any(?:one|body|thing)?\b(?!\sknow|\sidea\b)
                 | what'?s\s(?:new|up|good) | what\stime\sis\sit | are\swe\s\w+ing
                 | how(?:'s|\sis|\swas|\sare)\s(?:your|life|work|every|the\sweather) )
    | \b(?:right|huh|eh|yeah|y(?:a|ou)\sknow|(?:isn|wasn|hasn|doesn|aren|don).?t\s(?:it|they|you))\?$
    | {_START} (?:\w+\s|\w+(?='))? (?:{_HELPER}|'s)\s(?:it|they|s?he|her|his|th(?:at|is)(?=\W*$))\b""",
    r"どう(?:思|かな|です|\?|し[よた]) | ませんか | ましょう | [よこおろ]うか | ない\? | よね\? | 天気",
    r"어때 | 어떠 | 어떻게\s생각 | [할갈볼을]까 | [할갈볼을]래 | 날씨 | ^밥.?\s?먹었",
)

ME = Wording(
    r"\b(?:i(?!\smean\b)|my|mine|we|our)\b | ^(?:wh|how).*\bme\b",
    r"[私僕俺] | わたし | あたし | ぼく | うちの",
    r"\b(?:내|내가|나|나는|난|나의|나한테|제|제가|저는|저의|저희|우리)\b",
)

YOU = Wording(
    r"""\b(?:you|u(?!\.)|ya)\b(?!\s(?:please\s|happen\sto\s)?(?:know|tell|remember|recall|remind))
    | \b(?:yours?|ur)\b""",
    r"あなた | きみ | お前 | \b君",
    r"\b(?:너|너는|넌|너의|네가|니가|당신\w*)\b",
)
