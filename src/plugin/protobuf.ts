// Not a library: descriptors add about 13 ms of CPU time to each start in protobufjs, and 31 in @bufbuild/protobuf.
import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

export interface Field<T> {
  readonly number: number;
  /** The value of a field that the message leaves out. */
  readonly absent: T;
  read(reader: BinaryReader, soFar: T): T;
  write(writer: BinaryWriter, value: T): void;
}

export interface Message<T> {
  decode(bytes: Uint8Array): T;
  encode(value: Partial<T>): Uint8Array;
}

export type TypeOf<M> = M extends Message<infer T> ? T : never;

/** Describes a message by the fields that we use. Decoding skips all others. */
export function message<T extends object>(fields: { readonly [K in keyof T]: Field<T[K]> }): Message<T> {
  const names = Object.keys(fields) as (keyof T)[];
  const nameOf = new Map(names.map((name) => [fields[name].number, name]));
  const empty = Object.fromEntries(names.map((name) => [name, fields[name].absent])) as T;
  return {
    decode(bytes) {
      const result = { ...empty };
      const reader = new BinaryReader(bytes);
      while (reader.pos < reader.len) {
        const [number, wireType] = reader.tag();
        const name = nameOf.get(number);
        if (name === undefined) reader.skip(wireType, number);
        else result[name] = fields[name].read(reader, result[name]);
      }
      return result;
    },
    encode(value) {
      const writer = new BinaryWriter();
      for (const name of names) {
        const item: T[keyof T] | undefined = value[name];
        if (item !== undefined) fields[name].write(writer, item);
      }
      return writer.finish();
    },
  };
}

export function bool(number: number): Field<boolean> {
  return {
    number,
    absent: false,
    read: (reader) => reader.bool(),
    write: (writer, value) => writer.tag(number, WireType.Varint).bool(value),
  };
}

/** An int64 or an enum. */
export function integer(number: number): Field<number> {
  return {
    number,
    absent: 0,
    read: (reader) => Number(reader.int64()),
    write: (writer, value) => writer.tag(number, WireType.Varint).int64(value),
  };
}

export function string(number: number): Field<string> {
  return {
    number,
    absent: "",
    read: (reader) => reader.string(),
    write: (writer, value) => writer.tag(number, WireType.LengthDelimited).string(value),
  };
}

export function bytes(number: number): Field<Uint8Array> {
  return {
    number,
    absent: new Uint8Array(),
    read: (reader) => reader.bytes(),
    write: (writer, value) => writer.tag(number, WireType.LengthDelimited).bytes(value),
  };
}

export function nested<T>(number: number, type: Message<T>): Field<T> {
  return {
    number,
    absent: type.decode(new Uint8Array()),
    read: (reader) => type.decode(reader.bytes()),
    write: (writer, value) => writer.tag(number, WireType.LengthDelimited).bytes(type.encode(value)),
  };
}

/** A member of a `oneof`, where being absent differs from being empty. */
export function optional<T>(field: Field<T>): Field<T | undefined> {
  return {
    number: field.number,
    absent: undefined,
    read: (reader) => field.read(reader, field.absent),
    write: (writer, value) => value !== undefined && field.write(writer, value),
  };
}

/** Only for strings and messages: repeated numbers would be packed. A map is a repeated key and value. */
export function repeated<T>(field: Field<T>): Field<readonly T[]> {
  return {
    number: field.number,
    absent: [],
    read: (reader, soFar) => [...soFar, field.read(reader, field.absent)],
    write(writer, values) {
      for (const value of values) field.write(writer, value);
    },
  };
}
