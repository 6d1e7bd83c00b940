"""The `keras-iris` command: thin wrappers, which import what they need only when they run."""

import sys

import click

from keras_iris import __version__
from keras_iris.cli import building, labelling, matching, using
from keras_iris.errors import InputError

app = click.Group(
    "keras-iris",
    [
        using.segment,
        using.evaluate,
        matching.match,
        labelling.label,
        using.render,
        building.pipeline,
        building.train,
        building.export,
        building.validate,
    ],
    help="Find the iris in pictures of eyes, and take the model from workstation to phone.",
    context_settings={"show_default": True, "max_content_width": 120},
)
click.version_option(__version__, message="keras-iris %(version)s")(app)


def main() -> None:
    """Exit with 1 if a file or the gate failed, with 2 if the job could not be done at all, and 130 on Ctrl-C.

    The gate also exits with 3, if it has too few pictures to judge by.
    """
    try:
        app(standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort:
        sys.exit(130)
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
