import shutil
import subprocess
import sys
import zipfile

from tests.samples import ROOT


def test_the_wheel_holds_every_module_config_and_asset(tmp_path):
    for name in ("spacy_absa", "configs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=tmp_path, check=True)
    (wheel,) = tmp_path.glob("dist/*.whl")
    files = (path for path in ROOT.glob("spacy_absa/**/*") if path.is_file())
    wanted = {path.relative_to(ROOT).as_posix() for path in files if path.suffix != ".pyc"}
    wanted |= {f"spacy_absa/configs/{path.name}" for path in ROOT.glob("configs/*.cfg")}
    assert wanted <= set(zipfile.ZipFile(wheel).namelist())
