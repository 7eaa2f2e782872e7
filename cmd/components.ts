import type { Component } from "../src/operation/component.ts";

export const components: readonly Component[] = [];
