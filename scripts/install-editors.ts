// Fetches ahead of time the editors, and the PowerShell, that the tests would otherwise wait for.
import { installPackage, POWERSHELL } from './conda';
import { CODE_SERVER, install, OPENVSCODE_SERVER } from './editors/browser-builds';

for (const build of [CODE_SERVER, OPENVSCODE_SERVER]) install(build);
installPackage(POWERSHELL);
