import os
import re
import subprocess
import sys

import pytest

pytest.importorskip("huggingface_hub")


def test_a_model_in_the_cache_is_found_without_a_request(serve, tmp_path):
    hub, model = serve(), tmp_path / "hub/models--some--model"
    snapshot = model / "snapshots" / ("a" * 40)
    for file in (model / "refs/main", snapshot / "tokenizer.json", snapshot / "onnx/model.onnx"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(snapshot.name)
    places = {"HF_ENDPOINT": hub.origin, "HF_HUB_CACHE": str(model.parent), "HF_HOME": str(tmp_path)}
    program = "from salticid.derived import embeddings; print(embeddings.locate('some/model'))"
    found = subprocess.check_output([sys.executable, "-c", program], env=os.environ | places, text=True)
    assert found.strip() == str(snapshot) and not hub.log


def test_the_default_model_is_asked_for_by_its_revision(serve, tmp_path):
    hub = serve()
    program = "from salticid.derived import embeddings; embeddings.locate('default')"
    variables = os.environ | {"HF_ENDPOINT": hub.origin, "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    hub.RequestHandlerClass = type("Hub", (hub.RequestHandlerClass,), {"do_HEAD": hub.RequestHandlerClass.do_GET})
    subprocess.run([sys.executable, "-c", program], env=variables, capture_output=True)
    assert re.fullmatch(r"/Xenova/all-MiniLM-L6-v2/resolve/[\da-f]{40}/tokenizer.json", hub.asked[-1])


def test_telemetry_is_off_by_the_time_that_onnx_runtime_is_imported(tmp_path):
    program = """if True:
        import os, pathlib, sys
        from salticid.derived import embeddings
        sys.addaudithook(lambda event, found: event == "import" and found[0] == "onnxruntime"
            and (print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True), os._exit(0)))
        embeddings.Encoder(pathlib.Path())
    """
    variables = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", program], env=variables, text=True) == "1\n"
