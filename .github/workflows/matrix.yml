# Builds and tests photofinish on stand-ins for other machines. docs/building.md says what each row stands for.
name: matrix
on:
  push:
    branches: [main]
  workflow_dispatch:

jobs:
  row:
    runs-on: ubuntu-latest
    # Privileged, so that the kernel can be told to start Arm programs through qemu.
    container:
      image: debian:12
      options: --privileged
    strategy:
      fail-fast: false
      matrix:
        row: [ubuntu-22.04, cuda-12.0, cuda-12.9, cuda-13.0, aarch64]
    steps:
      - run: apt-get update && apt-get install --yes git ca-certificates bzip2
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory '*' && scripts/matrix.sh ${{ matrix.row }}
