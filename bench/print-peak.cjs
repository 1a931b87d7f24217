process.on('exit', () => module.require('node:fs').writeSync(1, String(process.resourceUsage().maxRSS)));
