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

/** A small repository with four scripted turns in two chats, recorded through the real hook. */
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
  project.turn('Fix city names with spaces', { 'src/client.ts': ENCODING_CLIENT }, 'client');
  project.turn('What happens when a request fails?', {}, 'client');
  project.turn(
    'Retry failed requests with backoff, and drop the old polling code',
    {
      'src/client.ts': RETRYING_CLIENT,
      'src/config.ts': `${CONFIG}export const ATTEMPTS = 3;\n`,
      'src/retry.ts': RETRY,
      'src/poll.ts': null,
    },
    'client',
  );
  return project;
}
