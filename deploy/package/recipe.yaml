# The conda package is the installed tree. Its libraries stay private in lib/hmp, so it fits into any
# environment, and every machine of a run has the same MuJoCo.
package:
  name: hmp
  version: ${{ env.get("HMP_VERSION") }}
source:
  path: ${{ env.get("HMP_TREE") }}
  use_gitignore: false
build:
  script: cp -a bin lib share "$PREFIX"
  dynamic_linking: {binary_relocation: false}
requirements:
  run: [__glibc >=2.28]
about:
  summary: Trains MuJoCo control policies on CPUs, with no hyperparameter sweep
  license: MIT
