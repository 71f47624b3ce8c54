<?xml version='1.0' encoding='utf-8'?>
<model>
  <materials>
    <material id="1" depletable="true">
      <density units="sum"/>
      <nuclide name="U235" ao="0.02"/>
      <nuclide name="U238" ao="0.015"/>
      <nuclide name="U234" ao="0.008"/>
      <nuclide name="Pu241" ao="0.002"/>
    </material>
    <material id="2">
      <density value="1.0" units="g/cm3"/>
      <nuclide name="H1" ao="2"/>
      <nuclide name="O16" ao="1"/>
      <sab name="c_H_in_H2O"/>
    </material>
  </materials>
  <geometry>
    <cell id="1" material="1" region="-1" universe="1"/>
    <cell id="2" material="2" region="1 -2" universe="1"/>
    <surface id="1" type="sphere" coeffs="0.0 0.0 0.0 6"/>
    <surface id="2" type="sphere" boundary="vacuum" coeffs="0.0 0.0 0.0 10"/>
  </geometry>
  <settings>
    <run_mode>fixed source</run_mode>
    <particles>500</particles>
    <batches>100</batches>
    <source type="independent" strength="1.0" particle="neutron">
      <space type="point">
        <parameters>0.0 0.0 0.0</parameters>
      </space>
      <energy type="discrete">
        <parameters>14100000.0 1.0</parameters>
      </energy>
    </source>
    <output>
      <summary>false</summary>
      <tallies>false</tallies>
    </output>
  </settings>
  <tallies>
    <filter id="1" type="cell">
      <bins>1 2</bins>
    </filter>
    <filter id="2" type="energy">
      <bins>1e-05 0.03 0.1 0.625 4.0 100.0 10000.0 100000.0 1000000.0 3000000.0 10000000.0 20000000.0</bins>
    </filter>
    <filter id="3" type="energyout">
      <bins>1e-05 0.03 0.1 0.625 4.0 100.0 10000.0 100000.0 1000000.0 3000000.0 10000000.0 20000000.0</bins>
    </filter>
    <filter id="4" type="surface">
      <bins>1 2</bins>
    </filter>
    <tally id="1">
      <filters>1 2</filters>
      <scores>flux</scores>
    </tally>
    <tally id="2">
      <nuclides>U235 U238 U234 Pu241</nuclides>
      <scores>fission nu-fission (n,2n) (n,3n) (n,gamma) (n,f) (n,nf)</scores>
    </tally>
    <tally id="3">
      <filters>3</filters>
      <scores>nu-fission</scores>
    </tally>
    <tally id="4">
      <filters>4</filters>
      <scores>current</scores>
    </tally>
  </tallies>
</model>
