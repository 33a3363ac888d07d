# Publishes site/, and nothing else. Run it from the Actions tab, after choosing "GitHub Actions"
# under Settings > Pages. The site is public even if the repository is not.
name: Publish the site
on:
  workflow_dispatch:
    inputs:
      package:
        description: Where pcalab comes from. "." for a copy of pcalab itself, or git+https://...
        default: "."
        required: true
permissions:
  contents: read
concurrency: pages
jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.14"
      - run: python -m pip install "$PACKAGE"
        env:
          PACKAGE: ${{ inputs.package }}
      - name: Link each lab to Colab, which can open only a public repository
        if: github.event.repository.visibility == 'public' && hashFiles('release/*/*.ipynb') != ''
        run: |
          address="https://github.com/$GITHUB_REPOSITORY/tree/$GITHUB_REF_NAME"
          printf '\nc.Pcalab.public_url = c.Pcalab.get("public_url") or "%s"\n' "$address" >> nbgrader_config.py
      - run: pcalab site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
  deploy:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
