import { lazy, Suspense } from "react";
import { createRoot } from "react-dom/client";
import { ADMIN, firm } from "../settings.js";

const Notice = lazy(() => import("./Notice.jsx"));
const details = [
  { label: "Téléphone", value: firm.contact.phone },
  { label: "E-mail", value: firm.contact.email },
];

function App() {
  return (
    <Suspense>
      <h1>{firm.name}</h1>
      {localStorage.user === ADMIN && <p>Bonjour</p>}
      <input placeholder="vous.meme@orange.fr" />
      {location.hash && <Notice />}
      <footer>{details.map(({ label, value }) => <p key={label}>{label} : {value}</p>)}</footer>
    </Suspense>
  );
}
createRoot(document.getElementById("app")).render(<App />);
