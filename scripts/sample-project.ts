import type { Project, Sandbox } from './sandbox';

const CLIENT = `import { API_URL } from './config';

export interface Forecast {
  city: string;
  celsius: number;
}

export async function fetchForecast(city: string): Promise<Forecast> {
  const response = await fetch(\`\${API_URL}/forecast?city=\${city}\`);
  return response.json();
}

export function describe(forecast: Forecast): string {
  return \`\${forecast.city}: \${forecast.celsius} °C\`;
}
`;

const ENCODING_CLIENT = CLIENT.replace('${city}', '${encodeURIComponent(city)}');

const RETRYING_CLIENT = ENCODING_CLIENT.replace(
  "'./config';\n",
  "'./config';\nimport { retry } from './retry';\n",
).replace(
  / {2}const response[^]*?json\(\);\n/,
  `  const url = \`\${API_URL}/forecast?city=\${encodeURIComponent(city)}\`;
  const response = await retry(() => fetch(url));
  if (!response.ok) throw new Error(\`No forecast for \${city}\`);
  return response.json();
`,
);

const RETRY = `import { ATTEMPTS } from './config';

export async function retry<T>(work: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
      await new Promise((done) => setTimeout(done, 100 * 2 ** attempt));
    }
  }
}
`;

const CONFIG = "export const API_URL = 'https://weather.example';\n";
const README = '# Forecast\n\nA small client for a weather service.\n';

/** A small repository with four scripted turns in two chats, recorded through the real hook. One commits, and one has steps. */
export function makeSampleProject(sandbox: Sandbox): Project {
  const project = sandbox.project('forecast', {
    'README.md': README,
    'src/client.ts': CLIENT,
    'src/config.ts': CONFIG,
    'src/poll.ts': 'export const POLL_SECONDS = 30;\n',
  });
  project.commit('Add the forecast client');
  project.turn(
    'Document how to use the client',
    { 'README.md': `${README}\nCall \`fetchForecast('Oslo')\`.\n` },
    'docs',
  );
  project.turnback('keep');

  project.hook('UserPromptSubmit', 'client', { prompt: 'Fix city names with spaces, and commit' });
  project.edit('client', 'src/client.ts', ENCODING_CLIENT);
  project.call('client', 'Bash', { command: 'git commit src -m "Encode city names"' }, () =>
    project.git('commit', '--quiet', 'src', '-m', 'Encode city names'),
  );
  project.hook('Stop', 'client', { last_assistant_message: 'City names are now encoded in the URL.' });
  project.turn('What happens when a request fails?', {}, 'client');

  project.hook('UserPromptSubmit', 'client', { prompt: 'Retry failed requests with backoff, and drop the polling' });
  project.edit('client', 'src/retry.ts', RETRY);
  project.edit('client', 'src/config.ts', `${CONFIG}export const ATTEMPTS = 3;\n`);
  project.edit('client', 'src/client.ts', RETRYING_CLIENT);
  project.call('client', 'Bash', { command: 'rm src/poll.ts' }, () => project.write({ 'src/poll.ts': null }));
  project.hook('Stop', 'client', { last_assistant_message: 'A request is now tried three times.' });
  return project;
}
