// Names that are left out even where no ignore file mentions them.

export const DEPENDENCIES = new Set([
  ...['node_modules', 'bower_components', 'jspm_packages', '.pnpm-store', '.npm'],
  ...[
    '.venv',
    'venv',
    '__pycache__',
    '.mypy_cache',
    '.pytest_cache',
    '.ruff_cache',
    '.tox',
    '.nox',
    '.ipynb_checkpoints',
  ],
  ...['.cache', '.parcel-cache', '.turbo', '.sass-cache', '.gradle', '.terraform', '.dart_tool', '.vscode-test'],
]);
export const CLUTTER = new Set(['.DS_Store', 'Thumbs.db', '.eslintcache']);
/** These count only at the top of the folder, or beside a manifest. */
export const BUILD_OUTPUT = new Set([
  'dist',
  'build',
  'coverage',
  'target',
  '.next',
  '.nuxt',
  '.svelte-kit',
  '.output',
  '.nyc_output',
]);

const MANIFESTS = new Set([
  ...['package.json', 'deno.json', 'deno.jsonc', 'angular.json', 'project.json', 'composer.json', 'Gemfile', 'mix.exs'],
  ...['pyproject.toml', 'setup.py', 'setup.cfg', 'Cargo.toml', 'go.mod', 'pubspec.yaml', 'Package.swift', 'build.zig'],
  ...[
    'pom.xml',
    'build.gradle',
    'build.gradle.kts',
    'settings.gradle',
    'settings.gradle.kts',
    'build.sbt',
    'build.xml',
  ],
  ...['project.clj', 'deps.edn', 'CMakeLists.txt', 'meson.build', 'dbt_project.yml'],
]);

export function isManifest(name: string): boolean {
  return MANIFESTS.has(name) || /\.(csproj|fsproj|vbproj|sln|xcodeproj|cabal|gemspec)$/.test(name);
}
