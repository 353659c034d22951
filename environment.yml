# From the top of a checkout: `conda env create -f environment.yml`, or the same with micromamba.
name: bursty
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - make
  - pip
  # Snakemake is not on conda-forge, so the pinned packages all come through pip.
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
