export const count = (value: number): string => Math.round(value).toLocaleString("en-US");

export const services = (size: number): string => `${count(size)} ${size === 1 ? "service" : "services"}`;

export const seconds = (value: number): string => value.toFixed(value < 10 ? 2 : 1);
