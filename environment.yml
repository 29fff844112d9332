# The versions are those of requirements.lock. What conda-forge lacks at that version comes by pip.
name: ensembles-and-clusters
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - ipywidgets=8.1.9
  - matplotlib-base=3.11.2
  - nbval=0.11.0
  - numpy=2.4.6
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - pip
  - pip:
      - jupyterlab==4.7.0
      - nbgrader==0.9.6
      - numba==0.68.1
      - pandas==3.1.2
      - --editable .
