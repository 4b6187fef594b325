/** Beyond this, Node fires a timer at once. */
export const maxTimerMs = 2 ** 31 - 1;

export const maxHeartbeatSeconds = 86_400;
