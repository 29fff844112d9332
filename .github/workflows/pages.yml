# Publishes the website. In the repository's settings, under Pages, choose GitHub Actions as the source.
name: pages
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
concurrency: pages
jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make site
        env:
          REPOSITORY_URL: ${{ github.server_url }}/${{ github.repository }}/blob/${{ github.sha }}
      - run: .venv/bin/pytest --quiet tests/docs/test_site_in_browser.py
        env:
          BUILT_SITE: site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
