// How far the page's conversations over websockets have got.

// An answer often comes as several messages.
const QUIET_MS = 400;
// What still comes this long after the page last spoke is a live feed.
const LONGEST_ANSWER_MS = 5000;
// A page that goes on asking for this long is polling.
const LONGEST_OPENING_MS = 15000;
const LONGEST_SILENCE_MS = 3000;

// For each open socket, when it was opened, when the page last spoke, and when the server did.
const talks = new Map();

export function follow(socket) {
  const talk = { opened: performance.now(), asked: performance.now(), heard: -Infinity };
  talks.set(socket, talk);
  socket.addEventListener("message", () => (talk.heard = performance.now()));
  socket.addEventListener("close", () => talks.delete(socket));
}

const plainSend = WebSocket.prototype.send;
WebSocket.prototype.send = function (...given) {
  if (talks.has(this)) talks.get(this).asked = performance.now();
  return plainSend.apply(this, given);
};

export const hasSocket = () => talks.size > 0;
export const isOwedAnAnswer = () => [...talks.values()].some(({ asked, heard }) => heard < asked);

export function isInConversation() {
  const now = performance.now();
  return [...talks.values()].some(({ opened, asked, heard }) => {
    if (asked - opened > LONGEST_OPENING_MS) return false;
    return heard < asked
      ? now - asked < LONGEST_SILENCE_MS
      : now - heard < QUIET_MS && heard - asked < LONGEST_ANSWER_MS;
  });
}
