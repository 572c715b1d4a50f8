from pathlib import Path

from spack.package import *


class Netsuite(MakefilePackage):
    """Acceptance and regression tests for a cluster's network."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[4].as_uri()
    homepage = git

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("verbs", default=True, description="Build the RDMA measurements of `netsuite check`")
    variant("mpi", default=False, description="Load this MPI with netsuite, in place of the site's own")

    depends_on("c", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("gmake", type=("build", "run"))
    depends_on("glib@2.56:")
    depends_on("libyaml")
    depends_on("curl")
    depends_on("libarchive")
    depends_on("pcre2")
    depends_on("jansson@2.11:")
    depends_on("rdma-core", when="+verbs")
    depends_on("mpi", type="run", when="+mpi")

    @property
    def build_targets(self) -> "list[str]":
        return [f"CC={spack_cc}", "VERBS=1" if self.spec.satisfies("+verbs") else "VERBS="]

    @property
    def install_targets(self) -> "list[str]":
        return ["install", f"PREFIX={self.prefix}", *self.build_targets]
