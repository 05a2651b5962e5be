"""The options that choose a method and change its settings."""

import argparse
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from unbraid.separation.settings import Settings

Subparsers: TypeAlias = "argparse._SubParsersAction[Any]"

# Named here so that --help need not import the engine. A test holds them to the engine's own.
METHOD_NAMES = ("best", "nmf", "lnmf", "tnmf")
DIVERGENCE_NAMES = ("kl", "euclidean", "is")
FORMAT_NAMES = ("wav", "wav24", "wav16", "flac", "mp3")

_NUMBERS = {
    "--sparsity": (float, "the weight of the L1 penalty on the activations"),
    "--exponent": (float, "the power between the layers; 1 is the linear model"),
    "--adaptation": (float, "lambda, the mixture's weight in the transductive fit; 0 is none"),
    "--iterations": (int, "the most steps in each stage of learning"),
    "--fit-iterations": (int, "the steps that fit each frame of the mixture"),
    "--tolerance": (float, "end a stage when ten steps gain less than this share of the cost"),
    "--window": (int, "the window's length, in samples at 16 kHz"),
    "--hop": (int, "the step between frames, in samples at 16 kHz"),
    "--points": (int, "the FFT's size at 16 kHz"),
    "--seed": (int, "the seed of the random start"),
}
_SWITCHES = {
    "--accelerated": "use momentum, rather than the papers' plain rules",
    "--vary-pitch": "learn each voice a little higher and lower too",
    "--refine": "pass the masks through the refiner",
    "--relearn": "learn more of a voice from where it is alone in the mixture",
}


def add_settings(parser: argparse.ArgumentParser) -> None:
    """Add `--method`, and an option for each setting."""
    group = parser.add_argument_group("method", "A setting that is not given is the method's own.")
    group.add_argument("--method", choices=METHOD_NAMES, help="default: best")
    group.add_argument("--divergence", choices=DIVERGENCE_NAMES, help="the cost")
    group.add_argument(
        "--layers", type=sizes, metavar="K1,K2", help="each layer's number of bases, per source"
    )
    for option, (kind, meaning) in _NUMBERS.items():
        group.add_argument(option, type=kind, metavar="N" if kind is int else "X", help=meaning)
    for option, meaning in _SWITCHES.items():
        group.add_argument(option, action=argparse.BooleanOptionalAction, help=meaning)


def chosen_settings(arguments: argparse.Namespace) -> "Settings":
    from unbraid.separation.settings import DEFAULT_METHOD, METHODS

    def given(defaults: Any) -> dict[str, Any]:
        values = {field.name: getattr(arguments, field.name, None) for field in fields(defaults)}
        return {name: value for name, value in values.items() if value is not None}

    method = METHODS[arguments.method or DEFAULT_METHOD]
    transform = replace(method.transform, **given(method.transform))
    return replace(method, transform=transform, **given(method))


def sizes(text: str) -> tuple[int, ...]:
    try:
        return tuple(int(size) for size in text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected sizes such as 180,30, not {text}") from None
