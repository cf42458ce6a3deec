"""What is particular to one model's text: its control tokens and its chat template."""

import re
from typing import Any

_UNKNOWN, _CONTROL, _USER_DEFINED = 2, 3, 4
_SWITCHES = ("/think", "/no_think", "/system_override")  # Words that some templates obey.
_UNSPOKEN = ("<think>", "</think>", "[THINK]", "<tool_call>")
_BREAK = "\u200b"  # A zero-width space.
_DATE = "@@today@@"


class Dialect:
    def __init__(self, header: dict[str, Any]) -> None:
        tokens, kinds = header.get("tokenizer.ggml.tokens", ()), header.get("tokenizer.ggml.token_type", ())
        special = {
            token: number
            for number, token in enumerate(tokens[: len(kinds)])
            if kinds[number] in (_UNKNOWN, _CONTROL, _USER_DEFINED)
        }
        template = header.get("tokenizer.chat_template", "")
        # Some vocabularies list runs of white space as special, and those are only text.
        marks = [token for token in special if len(token.strip().strip("▁")) > 1]
        marks += [switch for switch in _SWITCHES if f'"{switch}"' in template or f"'{switch}'" in template]
        self._marks = re.compile(
            "|".join(f"{re.escape(m[0])}(?={re.escape(m[1:])})" for m in marks) or "(?!)"
        )
        self.template = re.sub(r"strftime_now\([^()]*\)", f'"{_DATE}"', template)
        self.banned = [[special[token], False] for token in _UNSPOKEN if token in special]

    def defuse(self, text: str) -> str:
        """Break up whatever the tokenizer would read as a control token."""
        return self._marks.sub(rf"\g<0>{_BREAK}", text)

    def settle(self, prompt: str) -> str:
        """Tidy what the template rendered, so that it is the same tomorrow and starts no reasoning."""
        if _DATE in self.template:
            # The date stands at the very top, where a new one would make the model re-read the whole chat.
            prompt = re.sub(rf"(?<![^\n>\]])[^\n>\]]*{_DATE}[^\n<\[]*\n?", "", prompt, count=1)
        return prompt + "\n</think>\n\n" if prompt.rstrip().endswith("<think>") else prompt


def restore(text: str) -> str:
    """Undo `Dialect.defuse` in text that the model has copied."""
    return text.replace(_BREAK, "")
