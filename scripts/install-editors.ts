// Fetches ahead of time the editors that the tests would otherwise wait for.
import { CODE_SERVER, install, OPENVSCODE_SERVER } from './editors/browser-builds';

for (const build of [CODE_SERVER, OPENVSCODE_SERVER]) install(build);
