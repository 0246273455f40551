import pytest

from threpl.notebook.install import install_kernel


@pytest.fixture(scope="module")
def jupyter_home(tmp_path_factory):
    """A folder in which the kernel is installed, and to which Jupyter keeps."""
    folder = tmp_path_factory.mktemp("jupyter")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_PATH", "IPYTHONDIR"):
            patch.setenv(name, str(folder))
        assert install_kernel() == 0
        yield folder
