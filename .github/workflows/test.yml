name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.15"]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: .ci/run
        env:
          COURSE_TEST_BANKS: "1"
      - run: make site
  other-systems:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install --requirement requirements.lock
      - run: python -m pip install --no-deps --no-build-isolation --editable .
      # A whole round, with the system's own text encoding and, on macOS, the real sandbox.
      - run: course demo
      - run: pytest --quiet -rs --numprocesses auto --dist worksteal
        env:
          PYTHONUTF8: "1"
  container:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - run: docker build --file Containerfile --tag course .
      - run: mkdir work && docker run --rm --network none --user "$(id -u)" --volume "$PWD/work:/course" course demo
