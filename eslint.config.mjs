import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** What each layer of `src/` may import besides itself, Node and libraries. */
const MAY_IMPORT = {
  checkpoints: [],
  agents: ['checkpoints'],
  cli: ['agents', 'checkpoints'],
  worker: ['agents', 'checkpoints'],
  views: ['worker', 'checkpoints', 'vscode'],
  commands: ['views', 'worker', 'agents', 'checkpoints', 'vscode'],
};

const importRules = Object.entries(MAY_IMPORT).map(([layer, allowed]) => {
  const banned = [...Object.keys(MAY_IMPORT), 'extension', 'vscode'].filter(
    (other) => other !== layer && !allowed.includes(other),
  );
  const patterns = banned.map((other) => ({
    regex: other === 'vscode' ? '^vscode$' : `^(\\.\\./)+${other}(/|$)`,
    message: `src/${layer} may not import ${other}: see docs/architecture.md.`,
  }));
  for (const other of ['checkpoints', 'worker'].filter((name) => name !== layer))
    patterns.push({ regex: `^(\\.\\./)+${other}/`, message: `Import src/${other} from its index.` });
  return { files: [`src/${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
});

export default defineConfig(
  { ignores: ['dist', '.cache', '.vscode-test'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  { files: ['{test,scripts,bench}/**/*.ts'], extends: [typescript.configs.recommended] },
  { files: ['test/**'], languageOptions: { globals: globals.mocha } },
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      // An early `return skip(path)` reads better than a block of two lines.
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  importRules,
);
