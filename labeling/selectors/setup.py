"""A project's choices for the engine."""

from dataclasses import replace
from typing import Any

from django.forms.models import model_to_dict

from labeling.engine.evidence.options import SOURCES, EvidenceOptions
from labeling.models import Setup
from labeling.selectors.documents import documents_of
from labelwright.learning.language_model import default_model
from labelwright.learning.language_model.model import MODELS
from labelwright.learning.pretrained import needs_download
from labelwright.projects.models import Project


def choices_of(project: Project) -> dict[str, Any]:
    return model_to_dict(Setup.of(project), exclude=["id", "project"])


def evidence_of(project: Project) -> EvidenceOptions:
    """Documents stay chosen while there are none, so that restoring one brings its counts back."""
    chosen = EvidenceOptions(**Setup.of(project).sources)
    if documents_of(project).exists():
        return chosen
    return replace(chosen, sources=[key for key in chosen.sources if key != "corpus"])


def awaits_model(project: Project) -> bool:
    """Whether a run on this machine would begin with a download of the language model."""
    setup = Setup.of(project)
    model = MODELS.get(setup.model or default_model())
    return bool(model and "model" in EvidenceOptions(**setup.sources).sources and needs_download(model))


def privacy_warnings(project: Project) -> list[str]:
    """One for each chosen source that is sent cell values off this machine."""
    chosen = (SOURCES[key] for key in EvidenceOptions(**Setup.of(project).sources).sources)
    return [source.privacy for source in chosen if source.enabled and source.leaves_machine]
