import { firm } from "../settings.js";

export default () => (
  <main>
    <h1>Mentions légales</h1>
    <p>{firm.contact.address}<br />SIRET {firm.siret}</p>
    <h2>Hébergement</h2>
    <p>{firm.host.name}, {firm.host.phone}</p>
  </main>
);
