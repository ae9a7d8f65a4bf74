// Stands in for CodeMirror's language support, which its commands import. None in keys.ts calls it.

export = {};
