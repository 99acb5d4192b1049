import { Client } from "@pathcast/viewer/client";
import { createRoot } from "react-dom/client";

import { App } from "./lobby/app";

const client = new Client(new URL(".", location.href));
createRoot(document.getElementById("studio") as HTMLElement).render(<App client={client} />);
