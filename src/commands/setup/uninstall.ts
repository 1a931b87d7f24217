// The editor runs this with plain Node, some time after the extension was uninstalled.
import { disconnectExtensionAgents } from '../../agents';
import { DataDirectory } from '../../checkpoints';

disconnectExtensionAgents(new DataDirectory());
