"""Run by run.sh with the wheel's own Python, outside the checkout: installed.py SCENARIO NOTEBOOK."""

import importlib.metadata
import sys
from pathlib import Path

import nbclient
import nbformat

import trainsim

scenario, notebook_path = sys.argv[1:]

package = Path(trainsim.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert (package / "py.typed").exists()
assert trainsim._program.find_program() == package / "bin" / "trainsim"
assert trainsim.version() == importlib.metadata.version("trainsim")

# Meta reported about 400 TFLOP/s a GPU (arXiv 2407.21783, table 4).
llama = trainsim.run(scenario)
assert llama.gpus.working == 16_384
assert 340 < llama.step.tflops_per_gpu < 460, llama

notebook = nbformat.read(notebook_path, as_version=4)
nbformat.validate(notebook)
assert not any(cell.get("outputs") for cell in notebook.cells), "Clear the notebook's outputs before committing it."
nbclient.execute(notebook)
pages = [output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", [])]
assert any(page.startswith("<iframe") for page in pages), "The notebook shows no report."
assert any("<table" in page for page in pages), "The notebook shows no table."
print("The installed package ran Llama 3 and the notebook")
