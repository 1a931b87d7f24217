// The launcher's fast way to the recorder, which starts no Node.js. src/recorder/pipes.ts is its other end.
//
// A hook claims a slot, which is a pipe each way, and makes an offer (see app/recording/offers.ts). The event stays
// in the shell's memory, so it never reaches the disk and can still go to Node.js. A shell cannot limit a wait, so a
// `sleep` holds the reply's pipe open: when it ends, so does the wait.
import { RECORDER_FILES, RECORDERS } from './recorder-process';

export const PIPE_SLOTS = ['0', '1', '2', '3', '4', '5', '6', '7'];
/** The recorder links them into its directory, since the agent's PATH may hold anything. */
export const PIPE_PROGRAMS = ['cat', 'env', 'sleep'];
/**
 * A request is fields that end in NUL: the start, the process id, agent, event, directory, payload, each variable, and
 * the end. With no variables, the recorder reads them from /proc. One with only a process id gives the slot back.
 */
export const PIPE_MARKS = { start: '\x01', end: 'TURNBACK_END=1' };
/** How long a hook waits before it sees to the event itself. Claude Code gives its last hook 1.5 s. */
export const RECORDER_WAIT_MS = 500;
export const OFFERS = 'offers';
/** A longer payload may fill the pipe of a recorder that hangs, so a child process writes it. */
const SURELY_FITS = 4000;

/** Exits if the recorder has answered. If not, it may leave `tb_payload` and `TURNBACK_OFFER` for Node.js. */
export const ASK_RECORDER = `unset tb_payload tb_reply TURNBACK_OFFER
request() {
  printf '\\0\\1\\0%s\\0%s\\0%s\\0%s\\0%s\\0' $$ "$agent" "$event" "$PWD" "$tb_payload"
}
exchange() {
  LC_ALL=C "$tb_recorder/sleep" ${RECORDER_WAIT_MS / 1000} >&4 &
  tb_helpers=$!
  exec 4>&-
  tb_payload=$(
    LC_ALL=C "$tb_recorder/cat" <&3 &
    tb_cat=$!
    # For a caller that never closes its input.
    { read -r tb_line <&5; "$tb_recorder/sleep" 5; kill $tb_cat; } >/dev/null 3<&- &
    wait $tb_cat
    kill -9 $!
    wait
  )
  if [ -n "$tb_payload" ] && true >"$TURNBACK_HOME/agents/${OFFERS}/\${tb_recorder##*/}.$$"; then
    TURNBACK_OFFER=\${tb_recorder##*/}.$$
    if [ \${#tb_payload} -lt ${SURELY_FITS} ] && [ -r /proc/$$/environ ]; then
      { request; printf '%s\\0' ${PIPE_MARKS.end}; } 1<>"$tb_slot.in"
    else
      { request; exec "$tb_recorder/env" -0 ${PIPE_MARKS.end}; } >"$tb_slot.in" &
      tb_helpers="$tb_helpers $!"
    fi
    while read -r tb_pid tb_status tb_lines <&5; do
      [ "$tb_pid" = $$ ] && tb_reply=$tb_status && break
    done
  fi
  kill -9 $tb_helpers
  wait
}
ask() {
  [ -O "$tb_recorder/${RECORDER_FILES.ready}" ] && [ ! -e "$tb_recorder/${RECORDER_FILES.silent}" ] || return
  # One in another container sees other files and processes.
  if [ -e /proc/self/ns/pid ]; then
    for tb_space in pid mnt; do [ /proc/self/ns/$tb_space -ef "/proc/\${tb_recorder##*.}/ns/$tb_space" ] || return; done
  else
    kill -0 "\${tb_recorder##*.}" || return
  fi
  set -C
  for tb_slot in ${PIPE_SLOTS.join(' ')} ''; do
    tb_slot=\${tb_slot:+$tb_recorder/$tb_slot}
    [ -n "$tb_slot" ] && echo $$ >"$tb_slot.claim" && break
  done
  set +C
  [ -n "$tb_slot" ] || return
  { exchange; } 3<&0 4<>"$tb_slot.out" 5<"$tb_slot.out"
  [ -n "$tb_reply" ] && printf '\\0\\1\\0%s\\0%s\\0' $$ ${PIPE_MARKS.end} 1<>"$tb_slot.in"
  TURNBACK_OFFER=$TURNBACK_OFFER\${tb_reply:+ $tb_reply}
  [ "$tb_reply" = done ] || return 0
  set -f
  IFS='\t'
  [ -z "$tb_lines" ] || printf '%s\\n' $tb_lines
  exit 0
}
for tb_recorder in "$TURNBACK_HOME"/${RECORDERS}/*; do ask 2>/dev/null && break; done
`;
