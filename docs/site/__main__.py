"""Build the site in build/site: ``python -m docs.site``. Any arguments go to sphinx-build."""

import os
import shutil
import sys
from pathlib import Path

from sphinx.cmd.build import main

from docs.site import manual, reference

BUILD = manual.ROOT / "build"
SOURCE, SITE = BUILD / "site-work" / "source", BUILD / "site"

os.environ.pop("MPLBACKEND", None)  # It would replace the notebooks' inline backend.
for folder in SOURCE, SITE:
    shutil.rmtree(folder, ignore_errors=True)
manual.copy_pages(SOURCE)
reference.write_pages(SOURCE)
folders = [SOURCE, SITE, "-c", Path(__file__).parent, "-d", SOURCE.parent / "doctrees"]
status = main([*map(str, folders), "--fresh-env", "--fail-on-warning", "--quiet", *sys.argv[1:]])
print("The site has the faults above." if status else f"Open {SITE / 'index.html'}")
sys.exit(status)
