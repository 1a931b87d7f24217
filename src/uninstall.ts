// The editor runs this with plain Node, some time after the extension was uninstalled.
import { DataDirectory, disconnectExtensionAgents } from './app';

disconnectExtensionAgents(new DataDirectory());
