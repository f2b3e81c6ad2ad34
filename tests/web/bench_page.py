"""Run by tools/bench/run.sh: prints how long the page takes over a change to Llama 3, against the command alone."""

import statistics
import subprocess
import time

from served import PROGRAM, BrowserCase

CHANGE = """const [box, value, done] = arguments;
const start = performance.now();
const panel = document.getElementById("run");
const watcher = new MutationObserver(() => {
  if (panel.dataset.state !== "done") return;
  watcher.disconnect();
  requestAnimationFrame(() => setTimeout(() => done((performance.now() - start) / 1000)));
});
Object.assign(box, {value}).dispatchEvent(new Event("input"));
box.dispatchEvent(new Event("change"));
watcher.observe(panel, {attributes: true});"""


class Page(BrowserCase):
    def runTest(self):
        self.visit()
        self.open_example("llama3-405b.yaml")
        self.wait_for_yaml("405b")
        page, alone = [], []
        for step in range(1, 8):
            # The charts that are out of sight are still being drawn.
            time.sleep(1.5)
            start = time.monotonic()
            subprocess.run([PROGRAM, "run", "llama3-405b"], capture_output=True, check=True)
            alone.append(time.monotonic() - start)
            page.append(self.browser.execute_async_script(CHANGE, self.field("failures.scale"), 1 + step / 100))
        before, after = statistics.median(alone), statistics.median(page)
        label = "Llama 3, from the command to a change that is drawn on the page"
        print(f"| {label} | {before:.2f} s | {after:.2f} s | {after / before:.1f} |")
