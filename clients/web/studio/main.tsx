import { Client } from "@pathcast/viewer/client";
import { render } from "preact";

import { App } from "./lobby/app";

const client = new Client(new URL(".", location.href));
render(<App client={client} />, document.getElementById("studio") as HTMLElement);
