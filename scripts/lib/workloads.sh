# shellcheck shell=bash
# Finds the folder of reference workloads, which is not part of the project, and lays them out.

export HEATLENS_WORKLOADS=${HEATLENS_WORKLOADS:-$PWD/build/workloads}
if [[ -z ${HEATLENS_SHARED_DIR+set} && -x ../shared/workloads/prepare ]]; then
  HEATLENS_SHARED_DIR=$(realpath ../shared)
fi
export HEATLENS_SHARED_DIR=${HEATLENS_SHARED_DIR:-}

# prepare_workloads small|large
prepare_workloads() {
  require_packages xz-utils python3
  echo "Preparing the workloads in $HEATLENS_WORKLOADS; npm fetches SQLite's source once" >&2
  "$HEATLENS_SHARED_DIR/workloads/prepare" "$HEATLENS_WORKLOADS" "$@" >&2
}
