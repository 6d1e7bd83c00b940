"""Converted files against their float parent: the figures, the verdict and the report."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from keras_iris.conversion.calibration import calibration_windows
from keras_iris.conversion.convert import Windows
from keras_iris.conversion.diagnosis import noisiest_layers, undelegated_ops
from keras_iris.data.sample import spread
from keras_iris.files import write_json
from keras_iris.progress import Progress
from keras_iris.recipe import Gate
from keras_iris.runtime.model_file import sha256
from keras_iris.runtime.network import KerasNetwork
from keras_iris.validation.comparison import compare
from keras_iris.validation.evidence import FEWEST_PICTURES, Evidence
from keras_iris.validation.finders import finders_for
from keras_iris.validation.gate import Judgement, Verdict, judge_pairs
from keras_iris.validation.report import TrainingStory, write_report
from keras_iris.validation.summary import summarise

PROBE_IMAGES = 24


@dataclass(frozen=True)
class Trial:
    """What converted models are judged against."""

    parent: Path
    reference: KerasNetwork
    evidence: Evidence
    gate: Gate
    images: bool
    story: TrainingStory | None


def judge(trial: Trial, paths: Sequence[Path], out: Path, calibration: Windows | None, progress: Progress) -> Verdict:
    """Write report.html and report.json into `out`."""
    finders, cases = finders_for(trial.reference, list(paths)), trial.evidence.cases
    all_pairs = compare(finders, cases, progress)
    parent_hash, judgements, models = sha256(trial.parent), dict[str, Judgement](), list[dict[str, Any]]()
    for path, (_, converted), pairs in zip(paths, finders, all_pairs, strict=True):
        judgement = judge_pairs(pairs, trial.gate)
        if converted.spec.parent_sha256 != parent_hash:
            stranger = f"It was made from another float model than {trial.parent.name}."
            judgement = Judgement("failed", (stranger, *judgement.reasons))
        name = path.name.lstrip(".")
        judgements[str(path) if name in judgements else name] = judgement
        models.append(
            {
                "file": name,
                "precision": "standalone" if converted.spec.standalone else converted.spec.precision,
                "quantisation_aware": converted.spec.provenance.get("quantisation_aware", False),
                "bytes": path.stat().st_size,
                "sha256": sha256(path),
                "verdict": judgement.outcome,
                "failures": list(judgement.reasons),
                "undelegated_ops": undelegated_ops(path),
                **summarise(pairs),
            }
        )
    precisions = [model["precision"] for model in models]
    verdict = Verdict(judgements, {})
    verdict.figures.update(
        passed=verdict.passed,
        verdict=verdict.outcome,
        data=" and ".join(trial.evidence.sources),
        images=len(cases),
        unseen_images=sum(case.unseen for case in cases),
        notes=[*trial.evidence.notes, *_label_notes(models[0]["metrics"])],
        before_after=trial.story and trial.story.figures,
        gate=asdict(trial.gate),
        float_model={
            "file": trial.parent.name,
            "architecture": trial.reference.spec.architecture,
            "bytes": trial.parent.stat().st_size,
            "sha256": parent_hash,
        },
        models=models,
        noisiest_layers=_layers(trial, calibration) if "int8" in precisions else [],
    )
    focus = precisions.index("int8") if "int8" in precisions else 0
    write_report(
        out / "report.html", verdict.figures, focus, all_pairs[focus], finders[focus], trial.story, trial.images
    )
    write_json(out / "report.json", verdict.figures)
    return verdict


def _label_notes(metrics: dict[str, Any]) -> list[str]:
    count = max((m["images"] for name, m in metrics.items() if name == "hit" or name.endswith("_iou")), default=0)
    if count >= FEWEST_PICTURES:
        return []
    cause = f"Only {count} unseen pictures have labels" if count else "No unseen picture has labels"
    return [f"{cause}, so the verdict rests on agreement with float alone. It says nothing of float's own accuracy."]


def _layers(trial: Trial, calibration: Windows | None) -> list[dict[str, Any]]:
    probes = calibration_windows(trial.reference, [case.sample for case in spread(trial.evidence.cases, PROBE_IMAGES)])
    return noisiest_layers(trial.reference.model, probes if calibration is None else calibration, probes)
