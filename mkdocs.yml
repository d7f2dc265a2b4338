# The manual as a site. ./dev docs builds it.
site_name: Axial
site_dir: build/site
# Links then end in .html, and work when the site is opened from the file system.
use_directory_urls: false
hooks: [docs/site/hooks.py]
exclude_docs: |
  *.py
  __pycache__/
not_in_nav: source/

nav:
  - Home: index.md
  - Tutorial:
      - The course: course.md
      - Nine lessons: tutorial.md
      - Concepts: concepts.md
  - How-to:
      - Using Axial in your project: install.md
      - Embedding Axial in a program: embedding.md
      - Stating a function's axes: signatures.md
      - An operation of your own: own_operation.md
      - Running on a GPU: cuda.md
      - Drawing models: pictures.md
      - Porting: porting.md
      - Fixing a compile error: error_guide.md
      - Embedding text: minilm.md
      - Transcribing speech: whisper.md
      - Model folders and tokenizers: model_folders.md
      - Chatting with a language model: chat.md
      - Training a model: train.md
      - Running on several hosts: hosts.md
  - Reference:
      - Operations: reference.md
      - Sequence models: sequences.md
      - Quantised layers: quantized.md
      - Gradients: gradients.md
      - Optimisers: optimizers.md
      - Shards: shards.md
      - The algebra on one page: algebra.md
      - Files: files.md
      - mdspan: mdspan.md
      - Errors: errors.md
      - Glossary: glossary.md
      - Conformance: conformance.md
      - Performance: performance.md
      - Speed on a GPU: gpu_speed.md
  - Contributors:
      - Architecture: architecture.md
      - Testing: testing.md
      - Extending Axial: extending.md

theme:
  name: material
  font: false # The theme would fetch its fonts from another host.
  features: [navigation.sections, toc.integrate, search.highlight, content.code.copy]
extra_css: [site/style.css]
extra:
  generator: false
  # The offline plugin would fetch a script with this name from another host.
  polyfills: [site/iframe-worker.js]

plugins:
  - search:
      # Splits at C++ punctuation, but not at underscores, so that `top_k` finds `top_k<A>(x, k)`.
      separator: '[\s\-,.:;=!?/()\[\]{}<>"`]+|&[a-z]+;'
  - offline

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
