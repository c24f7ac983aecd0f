export const firm = {
  name: "Menuiserie Martin",
  siret: "732 829 320 00074",
  contact: { phone: "05 59 64 12 90", email: "atelier40@orange.fr", address: "3 rue Haute, 40220 Tarnos" },
  host: { name: "Nuagix", phone: "02 97 21 12 90" },
};
export const ADMIN = "paul.prive@orange.fr";
