export type { AgentId } from './agent';
export { agentName, AGENTS, findAgent } from './agent-table';
export { afterCheckpoint } from './background';
export { currentTerminal, ranInTerminal } from './caller';
export { sweepChatMemories } from './hook/chat-memory';
export { noticeToCopy } from './notice-to-copy';
export { ENDING_SIGNALS } from './process-end';
export type { Launch } from './running-program';
export {
  connectAgent,
  connectedAgents,
  disconnectAgent,
  isAnyAgentConnected,
  refreshLauncher,
  type Connection,
} from './setup/connect';
export { APPROVAL_STEPS } from './setup/codex-approval';
export { containerNote, takeContainerNote } from './setup/container';
export { findAgentCommand } from './setup/discovery';
export type { Installation } from './setup/launcher';
export { disconnectExtensionAgents, removeHooksAndData } from './setup/removal';
export { agentStatuses, type AgentStatus } from './setup/status';
export { quoteForShell } from './shell-quoting';
export { withTemporaryDirectory } from './temporary-directory';

export { chatTitle, readBranches } from './conversations/branches';
export { canFork, forkChat, redoRewind, rewindChat, type Branch } from './conversations/branching';
export { exportChat, planExport, type ExportPlan } from './export/export-chat';
export { previewNote, previewOf } from './previews';
