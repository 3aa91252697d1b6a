// The chart libraries whose rows can be read.

export const LIBRARIES = [];
