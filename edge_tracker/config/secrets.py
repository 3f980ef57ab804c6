"""Keeps passwords out of messages, logs, recordings and reports."""

import re

MASK = "***"

# People paste passwords unescaped, so a password is taken to reach the last "@" of its word or JSON string.
_UP_TO_HOST = r'(?:(?!",)\S)*(?=@)'
_SECRETS = [
    re.compile(r'(:/+[^\s:/"]*:)' + _UP_TO_HOST),  # This matches scheme://user:PASSWORD@host.
    re.compile(r"(://)[^\s:/]+(?=@[^\s:/]*(?::\d+)?(?:[/?\s]|$))"),  # This matches scheme://TOKEN@host.
    re.compile(r"((?<![^\s'])[\w.-]+:)(?!/)" + _UP_TO_HOST),  # This matches user:PASSWORD@host, with no scheme.
    re.compile(  # This matches ?password=PASSWORD, which some cameras put in the path instead.
        r'((?:pass(?:word|wd|phrase)?|pas|pwd?|token|secret|key|auth|sig(?:nature)?|[?&]p)=)(?:(?!"[,}])[^\s&])+',
        re.IGNORECASE,
    ),
]


def hide_passwords(text: str) -> str:
    """Mask the password or token of every URL in the text. Where it is unsure, it masks too much."""
    for secret in _SECRETS:
        text = secret.sub(rf"\1{MASK}", text)
    return text
