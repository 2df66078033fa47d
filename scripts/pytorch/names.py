"""Problem names, parsed and printed as bench does."""

import re
from dataclasses import dataclass

PRECISIONS = ["fp64", "fp32", "fp32e", "tf32", "fp16", "bf16", "fp8"]
SEQUENCE = "input hidden batch steps layers=1 directions=1"
# Each operation's keys in order, with the defaults of the optional ones.
KEYS = {
    "add": "n",
    "gemm": "m n k trans=nn batch=1",
    "conv": "n c h w k r s stride pad dilation=1 groups=1 layout=nhwc pass=forward",
    "attention": "batch heads kv_heads queries keys dim mask=none pass=forward",
    "lstm_step": "input hidden batch",
    "lstm_seq": SEQUENCE,
    "lstm_train": SEQUENCE,
    "gru_seq": SEQUENCE,
    "gru_train": SEQUENCE,
    "layernorm": "rows width mode=layer",
    "softmax": "rows width",
    "pool": "n c h w window stride pad mode=max",
    "batchnorm": "n c h w mode=inference",
    "activation": "n function=relu",
    "copy": "n direction memory=pinned",
}
CHOICES = {
    "gemm trans": "nn|nt|tn|tt",
    "conv layout": "nhwc|nchw",
    "conv pass": "forward|data|filter",
    "attention mask": "none|causal",
    "attention pass": "forward|backward",
    "layernorm mode": "layer|rms",
    "pool mode": "max|average",
    "batchnorm mode": "inference|training",
    "activation function": "relu|sigmoid|tanh|gelu|silu",
    "copy direction": "h2d|d2h|d2d",
    "copy memory": "pinned|pageable",
}


@dataclass(frozen=True)
class Problem:
    name: str
    operation: str
    values: dict[str, str]
    precision: str

    def sizes(self, keys: str) -> list[int]:
        return [int(self.values[key]) for key in keys.split()]

    def pair(self, key: str) -> tuple[int, int]:
        parts = self.values[key].split("x")
        return int(parts[0]), int(parts[-1])


def canonical_value(operation: str, key: str, text: str) -> str:
    number = r"\d+" if key == "pad" else r"0*[1-9]\d*"
    is_pair = key in ("stride", "pad", "dilation", "window")
    choices = CHOICES.get(f"{operation} {key}")
    if not re.fullmatch(choices or (f"{number}(x{number})?" if is_pair else number), text):
        raise ValueError(f"{key} must be {choices or 'a whole number above 0'}, not '{text}'")
    return text if choices else "x".join(dict.fromkeys(str(int(part)) for part in text.split("x")))


def parse_problem(name: str) -> Problem:
    """Ignores an implementation after the precision. Raises ValueError with the cause."""
    operation, *parts = (part.strip() for part in name.lower().split("/"))
    try:
        if operation not in KEYS:
            raise ValueError(f"the operation is none of {', '.join(KEYS)}")
        defaults = dict(key.partition("=")[::2] for key in KEYS[operation].split())
        given = dict(part.split(":", 1) for part in parts if ":" in part)
        words = [part for part in parts if ":" not in part]
        if given.keys() - defaults.keys() or len(given) + len(words) < len(parts):
            raise ValueError(f"its keys, once each, are {', '.join(defaults)}")
        if not words or words[0] not in PRECISIONS:
            raise ValueError(f"the precision is none of {', '.join(PRECISIONS)}")
        values = {key: canonical_value(operation, key, given.get(key, default)) for key, default in defaults.items()}
    except ValueError as error:
        raise ValueError(f"bad problem {name.strip()!r}: {error}") from None
    keys = [f"{key}:{value}" for key, value in values.items() if value != defaults[key]]
    return Problem("/".join([operation, *keys, words[0]]), operation, values, words[0])
