export interface StoredFile {
  /** The path inside the store. */
  name: string;
  bytes: number;
  /** RFC 3339 in UTC. */
  modified: string;
}

export interface Room {
  freeBytes: number;
  totalBytes: number;
}

/** A file appears whole or not at all. Every error is a Failure with the code `store` or `room`. */
export interface Store {
  /** The files at the top, and all below `chains`. A store that does not exist yet has none. */
  list(): Promise<StoredFile[]>;
  read(name: string): Promise<Buffer>;
  /** A remote store gives up after `timeoutMs`, and later for a large file. */
  write(name: string, data: Uint8Array | string, timeoutMs?: number): Promise<void>;
  /** Copies a large file to a local path. */
  download(name: string, path: string): Promise<void>;
  /** Copies a large file from a local path. */
  upload(name: string, path: string): Promise<void>;
  /** A file that is already gone is no error. */
  remove(name: string): Promise<void>;
  /** Only a folder knows its room. */
  room?(): Promise<Room>;
  close?(): Promise<void>;
}
