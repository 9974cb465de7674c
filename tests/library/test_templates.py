"""Every labelling template that ships with Label Studio."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from crowdqc_plugin.formats.controls import parse_controls
from crowdqc_plugin.forms import Form

PACKAGE = Path(find_spec("label_studio").submodule_search_locations[0])
DOCS = Path(__file__).parents[2] / "docs" / "forms.md"


def load_templates():
    files = sorted((PACKAGE / "annotation_templates").rglob("*.yml"))
    return [yaml.load(file.read_text("utf-8"), yaml.CSafeLoader) for file in files]


TEMPLATES = load_templates()
EXAMPLES = sorted(
    [*PACKAGE.glob("core/examples/**/*.xml"), *PACKAGE.glob("annotation_t*/**/*.xml")]
)
CONFIGS = {t["title"]: t["config"] for t in TEMPLATES} | {
    str(file.relative_to(PACKAGE)): file.read_text("utf-8") for file in EXAMPLES
}


@pytest.mark.parametrize("title", CONFIGS)
def test_each_control_is_scored_or_has_a_reason(title):
    config = CONFIGS[title]
    form, names = Form.parse(config), [control.name for control in parse_controls(config)]
    assert sorted([*form.questions, *form.parts, *form.unscored]) == sorted(names)
    assert all(reason.endswith(".") for reason in form.unscored.values())
    blank = form.read([], {})
    assert not blank.problems and form.write(blank.labels, {}) == []
    assert not any(
        form.read([{"from_name": name, "value": 1} for name in names], {}).labels.values()
    )


def test_the_docs_list_every_template_and_what_it_leaves_unscored():
    rows = re.findall(r"^\| (.+?) \| .+? \| (.*?) ?\|$", DOCS.read_text("utf-8"), re.MULTILINE)
    assert len(TEMPLATES) > 50
    for template in TEMPLATES:
        unscored = ", ".join(f"`{name}`" for name in Form.parse(template["config"]).unscored)
        assert (template["title"].strip(), unscored) in rows
