import { Client } from "@pathcast/viewer/client";
import { render } from "preact";

import { root, token } from "../shop/arrival";
import { App } from "./lobby/app";

const client = new Client(root, { token });
render(<App client={client} />, document.getElementById("studio") as HTMLElement);
