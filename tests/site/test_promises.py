"""What scripts may rely on. Entries may be added here, but none removed or changed."""

import importlib
import inspect

import click
import pytest

from labelwright.__main__ import commands

SHARED = [
    "--format csv|jsonl", "--output", "-o", "--encoding", "--separator", "--sheet",
    "--first-row data|header|skip", "--start-line",
]  # fmt: skip
FLAGS = {
    "label": [
        *SHARED, "--labels", "--add-labels", "--language auto|en|pt", "--assignment matched|greedy", "--why",
        "--model smollm2-360m|smollm2-135m|none", "--evidence", "--corpus", "--query near|phrase|words",
        "--values", "--snippets", "--list-length",
    ],
    "tag": [
        *SHARED, "--train", "--model combined|hmm|nested", "--column", "--offsets code-points|utf-16",
        "--input-format lines|paragraphs|table|json|conll|zip",
    ],
    "map": [
        *SHARED, "--target", "--train", "--model site|maxent|skip-chain|mixed", "--features", "--selector",
    ],
    "preview": [*SHARED, "--rows"],
    "serve": ["--port", "--host", "--no-worker"],
    "worker": [],
    "backup": [],
    "restore": ["--replace"],
    "reset-password": [],
}  # fmt: skip
REQUIRED = {
    "label": ["TABLE..."],
    "tag": ["ADS", "--train"],
    "map": ["RECORDS...", "--target"],
    "preview": ["TABLE"],
    "backup": ["FILE"],
    "restore": ["FILE"],
    "reset-password": ["USERNAME"],
}
SIGNATURES = {
    "labeling.notebook": {
        "label_rows": "(rows, *, labels=None, add_labels=(), language='auto', model=None, why=False)",
    },
    "annotation.notebook": {
        "train_tagger": "(tagged, *, untagged=(), model='combined')",
        "load_tagger": "(path)",
        "Tagger.tag": "(self, texts)",
        "Tagger.save": "(self, path)",
    },
    "extraction.notebook": {
        "train_mapper": "(rows=(), *, columns=None, labelled=(), model='site')",
        "load_mapper": "(path)",
        "Mapper.label": "(self, records, *, source='records')",
        "Mapper.rows": "(self, records, *, source='records')",
        "Mapper.save": "(self, path)",
    },
}


def flags_of(command):
    for option in command.params:
        if isinstance(option, click.Option):
            choices = "|".join(getattr(option.type, "choices", ()))
            yield from (f"{name} {choices}".strip() for name in option.opts)


def bare_signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def public_signatures(module):
    for name in module.__all__:
        found = getattr(module, name)
        if not inspect.isclass(found):
            yield name, bare_signature(found)
            continue
        for method, function in vars(found).items():
            if not method.startswith("_"):
                yield f"{name}.{method}", bare_signature(function)


def test_the_commands():
    assert sorted(commands.list_commands(click.Context(commands))) == sorted(FLAGS)


@pytest.mark.parametrize("name", FLAGS)
def test_the_flags_and_what_must_be_given(name):
    command = commands.get_command(click.Context(commands), name)
    assert sorted(flags_of(command)) == sorted(FLAGS[name])
    required = [
        each.opts[0] if isinstance(each, click.Option) else each.human_readable_name
        for each in command.params
        if each.required
    ]
    assert required == REQUIRED.get(name, [])


@pytest.mark.parametrize("module", SIGNATURES)
def test_the_notebook_modules(module):
    assert dict(public_signatures(importlib.import_module(module))) == SIGNATURES[module]
