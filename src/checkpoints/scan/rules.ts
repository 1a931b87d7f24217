import path from 'node:path';
import { digest, statOf } from '../../system/files';
import { ancestorsOf, childOf, nameOf, onDisk } from '../../system/paths';
import { readNames } from '../../system/text';
import { readDirectory } from '../disk/disk';
import { gitDataIn, ownDataIn } from '../disk/off-limits';
import { isSqliteFile } from '../disk/read-file';
import { readConfig, type GitConfig } from '../git/config';
import type { IndexFile } from '../git/index-file';
import { isTrue, type Repository } from '../git/repository';
import { repositoryAt } from '../git/repository-location';
import type { Rule } from '../model/notes';
import { hasDatabaseName, withoutSideEnding } from '../model/special-files';
import type { Session } from '../session/session';
import { heavyAround } from './budget';
import { IgnoreFile, type Match } from './ignore-file';
import { isSparse, sparseIgnoreFiles } from './sparse';
import { BUILD_OUTPUT, CLUTTER, DEPENDENCIES, isManifest } from './usual-names';

/** Raise it when a rule changes, so that no cached listing outlives the rules that made it. */
const RULES_VERSION = 2;

export const IGNORE_FILES = ['.turnbackignore', '.gitignore', '.lookoutignore', '.cursorignore'] as const;
type Family = (typeof IGNORE_FILES)[number];
/** Deepest first. */
type Layers = Record<Family, IgnoreFile[]>;

/** `included` is by a `!` line in `.turnbackignore`, which also lifts the limits. */
export type Standing = 'plain' | 'included' | 'ignored' | 'over-budget';

export interface Verdict {
  standing: Standing;
  /** Missing when no rule applies, or when the path takes its directory's standing. */
  rule?: () => Rule;
}

interface RuleContext {
  /** Each repository's index, once `loadTracked` has read it. All rules of a walk share it. */
  indexes: Map<Repository, IndexFile>;
  /** In the folder; empty above it. */
  directory: string;
  /** From the root of the repository around the folder, where the patterns above the folder start. */
  fromTop: string;
  /** Lazy: a directory with only tracked files never needs it. */
  standing: () => Standing;
  repositories: Repository[];
  offLimits: string[];
  ignoreCase: boolean;
  key: string;
}

/** What decides, in one directory, whether an untracked path is recorded. */
export class Rules {
  private resolved?: Layers;
  private trackedNames?: ((name: string) => boolean)[];
  private namesOnDisk?: string[];

  private constructor(
    private readonly session: Session,
    private readonly heavy: ReadonlySet<string>,
    private readonly context: RuleContext,
    /** Lazy: a directory with only tracked files never needs its patterns compiled. */
    private readonly resolve: () => Layers,
  ) {}

  /** The rules that reach the folder from outside it. `heavy` are directories that were over budget. */
  static async around(session: Session, heavy: ReadonlySet<string>): Promise<Rules> {
    const repository = await session.repository('');
    const none = (): Layers => ({ '.turnbackignore': [], '.gitignore': [], '.lookoutignore': [], '.cursorignore': [] });
    const start: RuleContext = {
      indexes: new Map(),
      directory: '',
      fromTop: '',
      standing: () => 'plain',
      repositories: [],
      offLimits: ownDataIn(session.store),
      ignoreCase: false,
      key: JSON.stringify([RULES_VERSION, ...heavy]),
    };
    const outermost = await new Rules(session, heavy, start, none).inRepository(
      repository,
      repository?.config ?? (await readConfig(session.plainGit)),
    );
    if (!repository?.folderPath) return outermost;

    let rules = outermost;
    let isIgnored = false;
    for (const step of [...ancestorsOf(repository.folderPath), repository.folderPath]) {
      const { fromTop } = rules.context;
      const absolute = path.join(repository.location.workTree, fromTop);
      rules = rules.withIgnoreFiles(absolute, IGNORE_FILES, await sparseIgnoreFiles(repository, fromTop, IGNORE_FILES));
      isIgnored ||= IGNORE_FILES.some((family) => rules.match(family, nameOf(step), true)?.ignores);
      rules = rules.moved({ fromTop: step });
    }
    // A repository that ignores the whole folder, as one of dotfiles does, would leave nothing to record.
    return isIgnored
      ? new Rules(session, heavy, { ...rules.context, key: `${rules.key}!` }, none).inRepository(
          undefined,
          repository.config,
        )
      : rules;
  }

  /** Equal keys give equal verdicts, given the same tracked paths. */
  get key(): string {
    return this.context.key;
  }

  /** Each repository that holds this directory, outermost first. */
  get repositories(): Repository[] {
    return this.context.repositories;
  }

  /** Whether a directory can have ignore files that are not on disk. */
  get isSparse(): boolean {
    return isSparse(this.repositories.at(-1));
  }

  into(name: string): Rules {
    let judged: Standing | undefined;
    const standing = (): Standing => (judged ??= this.judge(name, true).standing);
    return this.moved({
      directory: childOf(this.context.directory, name),
      fromTop: childOf(this.context.fromTop, name),
      standing,
      key: this.isBuildOutputName(name) ? `${this.key}/built` : this.key,
    });
  }

  /** Adds what this directory itself brings. `markers` are the names of its ignore files and its `.git`. */
  async withMarkers(markers: readonly string[]): Promise<Rules> {
    const { directory } = this.context;
    const nested = directory !== '' && markers.includes('.git') ? await this.session.repository(directory) : undefined;
    const rules = nested ? await this.inRepository(nested, nested.config) : this;
    const innermost = rules.repositories.at(-1);
    const offDisk =
      innermost && (await sparseIgnoreFiles(innermost, innermost.toRepositoryPath(directory), IGNORE_FILES));
    return rules.withIgnoreFiles(this.session.store.folder + (directory && `/${directory}`), markers, offDisk);
  }

  /** Must come before `tracks` and `judge`. */
  async loadTracked(): Promise<void> {
    const { indexes, repositories } = this.context;
    for (const repository of repositories)
      if (!indexes.has(repository)) indexes.set(repository, (await repository.index()).index);
  }

  /** Whether a repository tracks this name here. A directory that holds tracked files has a slash after its name. */
  tracks(name: string): boolean {
    const { indexes, repositories, directory } = this.context;
    this.trackedNames ??= repositories.flatMap(
      (repository) => indexes.get(repository)?.namesIn(repository.toRepositoryPath(directory)) ?? [],
    );
    // macOS may spell an accent otherwise than git's index does.
    for (const has of this.trackedNames)
      if (has(name) || (process.platform === 'darwin' && has(name.normalize()))) return true;
    return false;
  }

  judge(name: string, isDirectory: boolean): Verdict {
    const child = childOf(this.context.directory, name);
    const own = this.match('.turnbackignore', name, isDirectory);
    if (isDirectory && this.tracks(name) && this.isRepository(name)) return this.judgeSubmodule(child, own);
    if (own) return { standing: own.ignores ? 'ignored' : 'included', rule: own.rule };
    const database = isDirectory ? undefined : this.databaseOf(name);
    if (database !== undefined) return this.tracks(database) ? { standing: 'plain' } : this.judge(database, false);
    const standing = this.context.standing();
    if (standing === 'included' || standing === 'ignored') return { standing };
    let unignored: Match | undefined;
    for (const family of IGNORE_FILES.slice(1)) {
      const match = this.match(family, name, isDirectory);
      if (match?.ignores) return { standing: 'ignored', rule: match.rule };
      unignored ??= match;
    }
    if ((isDirectory ? DEPENDENCIES : CLUTTER).has(name))
      return { standing: 'ignored', rule: () => ({ kind: 'dependency', path: name }) };
    if (isDirectory && !unignored && this.isBuildOutput(name))
      return { standing: 'ignored', rule: () => ({ kind: 'build-output', path: name }) };
    return isDirectory && this.heavy.has(child) ? overBudget(child) : { standing };
  }

  /** Whether an ignore file other than git's leaves this name out. Those say that no tool should hold its content. */
  isWithheld(name: string, isDirectory: boolean): boolean {
    return IGNORE_FILES.some((family) => family !== '.gitignore' && this.match(family, name, isDirectory)?.ignores);
  }

  isRepository(name: string): boolean {
    return repositoryAt(path.join(this.session.store.folder, this.context.directory, name)) !== undefined;
  }

  /** The data of Turnback, and that of a repository whose `.git` only points to it. Nothing ever includes it. */
  isOffLimits(name: string): boolean {
    return this.context.offLimits.includes(childOf(this.context.directory, name));
  }

  includesInside(name: string, family: Family = '.turnbackignore'): boolean {
    return this.layers[family].some((file) => file.includesInside(childOf(this.context.fromTop, name)));
  }

  private isBuildOutputName(name: string): boolean {
    return BUILD_OUTPUT.has(name) && (this.context.directory === '' || this.neighbours.some(isManifest));
  }

  private isBuildOutput(name: string): boolean {
    if (!this.isBuildOutputName(name) || this.tracks(`${name}/`) || this.isRepository(name)) return false;
    return !IGNORE_FILES.slice(1).some((family) => this.includesInside(name, family));
  }

  /** The database whose side file this is. Half a database is worse than none, so they share one verdict. */
  private databaseOf(name: string): string | undefined {
    const database = withoutSideEnding(name);
    if (database === undefined || hasDatabaseName(database)) return database;
    return isSqliteFile(onDisk(this.session.store.folder, childOf(this.context.directory, database)))
      ? database
      : undefined;
  }

  /** Lazy: only a directory that holds a build folder's name needs them. */
  private get neighbours(): string[] {
    try {
      return (this.namesOnDisk ??= readDirectory(this.session.store.folder, this.context.directory).map(
        ({ name }) => name,
      ));
    } catch {
      return [];
    }
  }

  /** No rule from outside leaves out a submodule's files, but the limits do. */
  private judgeSubmodule(root: string, own: Match | undefined): Verdict {
    if (own ? !own.ignores : this.context.standing() === 'included') return { standing: 'included', rule: own?.rule };
    const heavy = heavyAround(this.heavy, root);
    return heavy === undefined ? { standing: 'plain', rule: () => ({ kind: 'submodule' }) } : overBudget(heavy);
  }

  private get layers(): Layers {
    return (this.resolved ??= this.resolve());
  }

  private match(family: Family, name: string, isDirectory: boolean): Match | undefined {
    for (const file of this.layers[family]) {
      const match = file.match(childOf(this.context.fromTop, name), isDirectory);
      if (match) return match;
    }
    return undefined;
  }

  private moved(to: Partial<RuleContext> & { fromTop: string }): Rules {
    const inside = (family: Family): [Family, IgnoreFile[]] => [
      family,
      this.layers[family].map((file) => file.inside(to.fromTop)),
    ];
    return this.derive(to, () => Object.fromEntries(IGNORE_FILES.map(inside)) as Layers);
  }

  /** Git's own rules start afresh in each repository; those of the other ignore files carry on. */
  private async inRepository(repository: Repository | undefined, config: GitConfig): Promise<Rules> {
    const { env, userHome } = this.session.store.data;
    const global =
      config.get('core.excludesfile')?.replace(/^~(?=\/|$)/, () => userHome) ??
      path.join(env.XDG_CONFIG_HOME || path.join(userHome, '.config'), 'git/ignore');
    const sources = repository ? [path.join(repository.location.commonDir, 'info/exclude')] : [];
    sources.push(path.resolve(repository?.location.workTree ?? this.session.store.folder, global));
    const texts = sources.map((source) => readNames(source) ?? '');
    const ignoreCase = isTrue(config.get('core.ignorecase'));
    const offLimits = [...this.context.offLimits, ...gitDataIn(this.session.store, repository?.location)];
    // An ignore file that is not on disk changes with the commit, and leaves no other trace.
    const commit = isSparse(repository) ? (await repository?.head())?.commit : undefined;
    const key = digest(JSON.stringify([this.context.key, texts, ignoreCase, offLimits, commit]));
    const repositories = repository ? [...this.repositories, repository] : this.repositories;
    const files = sources.map((source, i) => this.ignoreFile(source, texts[i] ?? '', ignoreCase));
    return this.derive({ key, ignoreCase, repositories, offLimits }, () => ({ ...this.layers, '.gitignore': files }));
  }

  private withIgnoreFiles(absolute: string, names: readonly string[], offDisk?: ReadonlyMap<string, string>): Rules {
    const found = IGNORE_FILES.flatMap((family): { family: Family; text: string }[] => {
      const file = onDisk(absolute, family);
      const text = offDisk?.get(family) ?? (names.includes(family) ? readNames(file) : undefined);
      if (!text) return [];
      // Git follows no link here, and takes no lone CR for a line end.
      if (family === '.gitignore') return statOf(file)?.isSymbolicLink() ? [] : [{ family, text }];
      return [{ family, text: text.replace(/\r\n?/g, '\n') }];
    });
    if (found.length === 0) return this;
    return this.derive({ key: digest(JSON.stringify([this.context.key, this.context.fromTop, found])) }, () => {
      const layers = { ...this.layers };
      for (const { family, text } of found)
        layers[family] = [this.ignoreFile(path.join(absolute, family), text), ...layers[family]];
      return layers;
    });
  }

  private ignoreFile(file: string, text: string, ignoreCase = this.context.ignoreCase): IgnoreFile {
    const { fromTop } = this.context;
    return new IgnoreFile(this.session.store.relative(file) ?? file, fromTop && `${fromTop}/`, text, ignoreCase);
  }

  private derive(changes: Partial<RuleContext>, resolve: () => Layers): Rules {
    return new Rules(this.session, this.heavy, { ...this.context, ...changes }, resolve);
  }
}

function overBudget(directory: string): Verdict {
  return { standing: 'over-budget', rule: () => ({ kind: 'over-budget', path: directory }) };
}
